// What the page's tests share: one browser, captures, and ways to look at the timeline's canvas.
import assert from 'node:assert/strict';
import {execFileSync} from 'node:child_process';
import path from 'node:path';
import {after, before, describe, test} from 'node:test';

import {buildFolder, gpulap, launchChromium, needsChromium, repository, scratchFolder} from '../../tests/support.js';
import {openPage, pick, settled, shown} from './page.js';

export const released = (name) => path.join(repository, 'tests/data/0.1', `${name}.gpulap`);
export const report = (file, ...options) => JSON.parse(gpulap(['report', '--json', ...options, file]));

/** A capture from tests/inspect/sample.c. */
export function sample(name) {
  const file = path.join(scratchFolder(), `${name}.gpulap`);
  execFileSync(path.join(buildFolder, 'bin/inspect_sample'), [name, file]);
  return file;
}

/** A capture of the simulated device, in the words of tests/windows/script.h. */
export function scripted(...scripts) {
  const file = path.join(scratchFolder(), 'scripted.gpulap');
  execFileSync(path.join(buildFolder, 'bin/gpulap-test-script-player'), scripts, {
    env: {...process.env, GPULAP_OUTPUT: file},
  });
  return file;
}

/** `define` gets a function like `test`: pageTest(name, capture or null, (page) => ..., options of openPage). */
export function describePage(title, define) {
  describe(title, needsChromium, () => {
    let browser;
    let usual;
    before(async () => {
      browser = await launchChromium();
      usual = await openPage(browser);
    });
    after(() => browser?.close());
    define((name, file, body, options) =>
      test(name, async () => {
        // A new page takes far longer than a reload.
        const page = options ? await openPage(browser, options) : usual;
        try {
          await page.evaluate(() =>
            new PerformanceObserver((list) => (globalThis.drawn = list.getEntries().at(-1).detail)).observe({
              type: 'measure',
            }),
          );
          if (file) {
            await pick(page, file);
          }
          await body(page, browser);
          assert.deepEqual(page.faults, []);
        } finally {
          page.faults = [];
          await (options ? page.close() : page.reload());
        }
      }));
  });
}

export const canvasOf = (page) => shown(page).locator('.timeline canvas');
export const textOf = (page, selector) => shown(page).locator(selector).first().innerText();
export const press = (page, name) =>
  page
    .getByRole('button', {name, exact: true})
    .first()
    .click()
    .then(() => settled(page));

/** The times at the edges of the timeline, as last painted. */
export async function windowOf(page) {
  await settled(page);
  await settled(page);
  const {start_ns, end_ns} = await page.evaluate(() => globalThis.drawn);
  return {start_ns, end_ns, length: end_ns - start_ns};
}

/** The pixels right of the lanes' labels that have exactly a CSS colour, as places on the page. */
export async function pixelsOf(page, colour) {
  await settled(page);
  const json = await canvasOf(page).evaluate((canvas, colour) => {
    const probe = document.body.appendChild(document.createElement('i'));
    probe.style.color = colour;
    const wanted = getComputedStyle(probe).color.match(/\d+/g).map(Number);
    probe.remove();
    const {left, top} = canvas.getBoundingClientRect();
    const {data} = canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height);
    const places = [];
    for (let i = 0; i < data.length / 4; i++) {
      const [x, y] = [(i % canvas.width) / devicePixelRatio, Math.floor(i / canvas.width) / devicePixelRatio];
      if (x > 84 && wanted.every((part, channel) => data[4 * i + channel] === part)) {
        places.push({x: left + x, y: top + y});
      }
    }
    // Far quicker to pass than the objects.
    return JSON.stringify(places);
  }, colour);
  return JSON.parse(json);
}

/** The pixels that have the colour of a row of the table. */
export async function pixelsOfRow(page, name) {
  const swatch = shown(page)
    .locator('.line .name', {has: page.getByText(name, {exact: true})})
    .first()
    .locator('.swatch');
  return pixelsOf(page, await swatch.evaluate((element) => getComputedStyle(element).backgroundColor));
}

/** The selection's details, by term. */
export async function detailsOf(page) {
  await settled(page);
  const terms = await shown(page)
    .locator('.details dt')
    .evaluateAll((all) => all.map((term) => [term.textContent, term.nextSibling.textContent]));
  return {name: await textOf(page, '.details h2 bdi'), ...Object.fromEntries(terms)};
}

export async function search(page, text) {
  await page.getByRole('searchbox').fill(text);
  await page.keyboard.press('Enter');
  await settled(page);
}

export async function drag(page, from, to) {
  await page.mouse.move(from.x, from.y);
  await page.mouse.down();
  await page.mouse.move(to.x, to.y, {steps: 3});
  await page.mouse.up();
  await settled(page);
}
