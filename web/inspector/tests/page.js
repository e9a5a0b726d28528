// Drives the built inspector as a user does, for its tests and for the recorder's.
import assert from 'node:assert/strict';
import path from 'node:path';
import {pathToFileURL} from 'node:url';

import {buildFolder, gpulap} from '../../tests/support.js';

export const barePage = path.join(buildFolder, 'share/gpulap/inspector.html');
/** The part of the page that belongs to the capture in sight. */
export const shown = (page) => page.locator('main:visible');

/** Opens it from file://. `page.faults` collects errors, breaches of the page's policy, and requests. */
export async function openPage(browser, {file = barePage, ...options} = {}) {
  const page = await browser.newPage({viewport: {width: 1440, height: 900}, ...options});
  const url = pathToFileURL(file).href;
  page.setDefaultTimeout(120_000);
  page.faults = [];
  page.on('pageerror', (error) => page.faults.push(error.stack));
  page.on('console', (message) => message.type() === 'error' && page.faults.push(message.text()));
  page.context().on('request', (request) => {
    if (request.url() !== url && !/^(blob|data):/.test(request.url())) {
      page.faults.push(`requested ${request.url()}`);
    }
  });
  await page.goto(url);
  return page;
}

/** Waits until what was asked for is shown, or has been refused. */
export async function settled(page) {
  await page.waitForFunction(
    () => /ready|error/.test(document.body.dataset.state) && !document.querySelector('[aria-busy=true]'),
  );
  await page.evaluate(() => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve))));
}

/** Gives files to the picker behind a button. Each is a path, or {name, mimeType, buffer}. */
export async function pick(page, files, buttonName = 'Open…') {
  const [chooser] = await Promise.all([
    page.waitForEvent('filechooser'),
    page.getByRole('button', {name: buttonName}).click(),
  ]);
  await chooser.setFiles(files);
  await settled(page);
}

export async function openCapture(browser, file, options) {
  const page = await openPage(browser, options);
  await pick(page, file);
  return page;
}

/** The text of each line of the table in sight, by column. It scrolls through them, since only some are elements. */
export function readLines(page) {
  return shown(page)
    .locator('.grid')
    .evaluate(async (grid) => {
      const lines = [];
      for (let top = 0; top < grid.scrollHeight; top += grid.clientHeight) {
        grid.scrollTop = top;
        await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
        for (const line of grid.querySelectorAll('.line')) {
          const cells = [...line.querySelectorAll('[data-column]')].map((cell) => [
            cell.dataset.column,
            cell.textContent,
          ]);
          lines[line.ariaRowIndex] = {key: line.dataset.key, ...Object.fromEntries(cells)};
        }
      }
      grid.scrollTop = 0;
      return lines.filter(Boolean);
    });
}

/** That a time such as "1.25ms" is `ns`, to its last digit. */
export function assertTime(text, ns, what) {
  const [, whole, decimals = '', unit] = /([\d,]+)(?:\.(\d+))?(ns|us|ms|s)/.exec(text) ?? [];
  const scale = {ns: 1, us: 1e3, ms: 1e6, s: 1e9}[unit];
  const error = Math.abs(Number(`${whole?.replaceAll(',', '')}.${decimals}`) * scale - ns);
  assert.ok(
    ns === null ? !unit : error <= (0.5001 * scale) / 10 ** decimals.length,
    `${what}: the page has "${text}" for ${ns} ns`,
  );
}

/** That the table has the rows of `gpulap report` with these options: in order, with its text and its JSON's values. */
export async function assertTableIsReport(page, file, options = []) {
  const {rows} = JSON.parse(gpulap(['report', '--json', ...options, file]));
  const lines = await readLines(page);
  assert.deepEqual(
    lines.map(({key}) => key),
    rows.map(({key}) => key),
  );
  const text = gpulap(['report', '--all', ...options, file], {env: {...process.env, COLUMNS: '400'}}).replace(
    / +/g,
    ' ',
  );
  let place = 0;
  lines.forEach((line, index) => {
    const row = rows[index];
    const columns = ['frame_ms', 'frame_calls', 'share', 'total', 'self', 'count', 'mean', 'median', 'p95'];
    const figures = ` ${columns
      .map((column) => line[column])
      .filter(Boolean)
      .join(' ')}`;
    place = text.indexOf(figures, place);
    assert.ok(place >= 0, `the report has no "${figures}" for ${line.name}:\n${text}`);
    if (row.count && row.kind !== 'tag' && !row.estimated && !row.flags.includes('below_resolution')) {
      assert.equal(line.count, row.count.toLocaleString('en'));
      ['total', 'mean', 'median', 'p95'].forEach((column) =>
        assertTime(line[column], row[`${column}_ns`], `${column} of ${line.name}`),
      );
    }
  });
  return lines;
}

/** That the page shows a capture with the figures of `gpulap report`. Returns the table's lines. */
export async function assertPageIsReport(page, file) {
  assert.deepEqual(await page.locator('.notice.error').allTextContents(), []);
  const {devices, spans, frame_times, findings} = JSON.parse(gpulap(['report', '--json', file]));
  const busy = await page.locator('.card.load b').allTextContents();
  devices
    .filter(({host}) => !host)
    .forEach((device, index) => assertTime(busy[index], device.estimated_busy_ns ?? device.busy_ns, 'busy time'));
  assert.equal(
    await page.locator('.card.spans .card-value').textContent(),
    `${spans.timed.toLocaleString('en')}of ${spans.requested.toLocaleString('en')}`,
  );
  assertTime((await page.locator('.card.frame-times b').allTextContents()).join(), frame_times.median_ns, 'frame time');
  if (frame_times.count) {
    const card = await page.locator('.card.frame-times').textContent();
    assert.ok(card.includes(`median of ${frame_times.count.toLocaleString('en')} frame`), card);
  }
  assert.deepEqual(
    await page.locator('.finding').evaluateAll((items) => items.map((item) => item.dataset.id)),
    findings.map(({id}) => id),
  );
  return assertTableIsReport(page, file);
}

/** The same in a page of its own, which must also make no request and raise no error. */
export async function assertInspectorAgrees(browser, file) {
  const page = await openCapture(browser, file);
  try {
    const lines = await assertPageIsReport(page, file);
    assert.deepEqual(page.faults, []);
    return lines;
  } finally {
    await page.close();
  }
}
