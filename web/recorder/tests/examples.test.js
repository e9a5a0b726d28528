// The examples, as a user runs them in Chromium. Their captures must read the same in the report and the inspector.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import {after, test} from 'node:test';

import {assertInspectorAgrees} from '../../inspector/tests/page.js';
import {needsChromium} from '../../tests/support.js';
import {examples, launchWebGpu, newCapturePath, report, serve} from './rig.js';

let browser;
after(() => browser?.close());

/** Opens the page and saves the capture that it offers. The page may not complain. */
async function record(name) {
  browser ??= await launchWebGpu();
  const page = await browser.newPage();
  page.setDefaultTimeout(300_000);
  const complaints = [];
  page.on('pageerror', (error) => complaints.push(error.stack));
  page.on('console', (message) => /warning|error/.test(message.type()) && complaints.push(message.text()));
  await page.goto(`${await serve()}/${name}.html`);
  const [download] = await Promise.all([page.waitForEvent('download'), page.getByText(`Save ${name}.gpulap`).click()]);
  const file = newCapturePath();
  await download.saveAs(file);
  const text = await page.locator('body').innerText();
  await page.close();
  assert.deepEqual(complaints, []);
  return {file, text};
}

test('an unmodified three.js scene is recorded, and the inspector agrees with the report', needsChromium, async () => {
  assert.doesNotMatch(fs.readFileSync(path.join(examples, 'three-scene.js'), 'utf8'), /gpulap|record(er|\()/);
  const {file} = await record('three');
  const {rows, frames, spans, complete} = report(file);
  assert.deepEqual([complete, frames, spans.requested, spans.timed], [true, 20, 60, 60]);
  // The shadow map, the scene and the conversion of its colours. The knot has 64 x 8 x 6 indices, and the floor 6.
  const drawn = rows.map(({kind, count, workload}) => [kind, count, workload.draws / 20, workload.vertices / 20].join());
  assert.deepEqual(drawn.sort(), ['render_pass,20,1,3', 'render_pass,20,1,3072', 'render_pass,20,2,3078']);
  assert.match(rows.flatMap(({members}) => members.map(({name}) => name)).join(), /knot/);
  assert.ok(rows.every((row) => row.min_ns > 0));
  assert.equal((await assertInspectorAgrees(browser, file)).length, 3);
});

test('the compute example is recorded, and the inspector agrees with the report', needsChromium, async () => {
  const {file, text} = await record('life');
  const {row, frames, spans, complete} = report(file);
  assert.deepEqual([complete, frames, spans.requested, spans.timed], [true, 30, 210, 210]);
  assert.deepEqual([row('simulate', 'step').count, row('simulate', 'step').workgroup_size], [120, [8, 8, 1]]);
  assert.ok(row('simulate').rates.items_per_s > 0 && row('statistics', 'population').min_ns > 0);
  assert.match(text, /simulate.*\n +step/);
  assert.equal((await assertInspectorAgrees(browser, file)).length, 4);
});
