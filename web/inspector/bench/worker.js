#!/usr/bin/env node
// Drives the inspector in Chromium for bench/inspector/main.c. Usage: worker.js BARE_PAGE.html
// It answers each line on stdin with one on stdout.
import readline from 'node:readline';
import * as timers from 'node:timers/promises';
import {pathToFileURL} from 'node:url';

import {launchChromium} from '../../tests/support.js';

/** A new window loads pages of the browser's own. */
const SETTLE_MS = 1500;
const PAN_STEPS = 40;
const PAN_PIXELS = 30;

/** Runs in the page, before its own script. */
function instrument() {
  globalThis.shown = new Promise((resolve, reject) => {
    new MutationObserver(() => {
      if (document.body.dataset.state === 'ready') {
        resolve(performance.now());
      } else if (document.body.dataset.state === 'error') {
        reject(new Error(document.body.innerText));
      }
    }).observe(document, {subtree: true, attributeFilter: ['data-state']});
  });
  addEventListener('change', ({timeStamp}) => (globalThis.chosen = timeStamp), {capture: true});

  /** Turns the wheel over the timeline, and gives the time and the window of the redraw. */
  globalThis.wheel = (options) => new Promise((resolve, reject) => {
    const canvas = document.querySelector('.timeline canvas');
    const timer = setTimeout(() => reject(new Error('the timeline was not redrawn')), 10_000);
    performance.measure = (name, {start, detail}) => {
      // A canvas only notes its commands. Reading a pixel has it carry them out.
      canvas.getContext('2d').getImageData(0, 0, 1, 1);
      clearTimeout(timer);
      resolve({ms: performance.now() - start, length: detail.end_ns - detail.start_ns});
    };
    const {left, top, width, height} = canvas.getBoundingClientRect();
    canvas.dispatchEvent(new WheelEvent('wheel', {clientX: left + width / 2, clientY: top + height / 2, cancelable: true, ...options}));
  });
}

const browser = await launchChromium();
let page;

/** Each in a new profile and process, which have compiled nothing yet. */
async function visit(path) {
  await page?.close();
  page = await browser.newPage({viewport: {width: 1920, height: 1080}});
  await page.addInitScript(instrument);
  await timers.setTimeout(SETTLE_MS);
  await page.goto(pathToFileURL(path).href, {timeout: 0});
}

const requests = {
  async choose(path) {
    await visit(process.argv[2]);
    await page.locator('input[type=file]').first().setInputFiles(path);
    return page.evaluate(async () => ((await globalThis.shown) - globalThis.chosen) / 1000);
  },
  async view(path) {
    await visit(path);
    return page.evaluate(async () => (await globalThis.shown) / 1000);
  },
  shows: (count) => page.evaluate((count) => Number(document.body.innerText.replaceAll(',', '').includes(count)), count),
  zoom: (factor) => page.evaluate(async (factor) => {
    const step = async () => (await globalThis.wheel({ctrlKey: true, deltaY: -10})).length;
    for (const first = await step(); (await step()) > first / factor; );
    return 1;
  }, Number(factor)),
  pan: () => page.evaluate(async ([steps, pixels]) => {
    const times = [];
    for (let i = 0; i < steps; i++) {
      times.push((await globalThis.wheel({shiftKey: true, deltaY: i % 10 < 5 ? pixels : -pixels})).ms.toFixed(1));
    }
    return times.join(' ');
  }, [PAN_STEPS, PAN_PIXELS]),
};

console.log(`reply: Chromium ${browser.version()}`);
for await (const line of readline.createInterface({input: process.stdin})) {
  const [name] = line.split(' ', 1);
  console.log(`reply: ${await requests[name](line.slice(name.length + 1))}`);
}
await browser.close();
