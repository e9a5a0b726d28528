// Runs one scene in Chromium and on Dawn for Node. A scene goes to the page as text, so it can use only its kit.
import assert from 'node:assert/strict';
import path from 'node:path';
import {after, test} from 'node:test';
import {fileURLToPath, pathToFileURL} from 'node:url';
import v8 from 'node:v8';
import vm from 'node:vm';

import {needsChromium} from '../../tests/support.js';
import {runScene} from './kit.js';
import {dawnEnvironment, launchWebGpu, needsDawn, packageFolder, serve} from './rig.js';

let browser;
let page;
let dawn;

after(async () => {
  await browser?.close();
  // Node runs on until Dawn's object is collected.
  dawn = undefined;
  globalThis.gc?.();
});

async function runInChromium(scene, options) {
  if (!page) {
    const origin = await serve({'/tests/': fileURLToPath(new URL('.', import.meta.url))});
    browser = await launchWebGpu(['--js-flags=--expose-gc']);
    page = await browser.newPage();
    await page.goto(origin);
  }
  return page.evaluate(`(async () => {
    const [{runScene}, library] = await Promise.all([import('/tests/kit.js'), import('/node_modules/gpulap/gpulap.js')]);
    return runScene(${scene}, navigator.gpu, library, ${JSON.stringify(options)});
  })()`);
}

/** Timestamps here are quantised, and in Chromium with its flag they are not. */
async function runOnDawn(scene, options) {
  if (!dawn) {
    Object.assign(process.env, dawnEnvironment);
    const {create, globals} = await import('webgpu');
    v8.setFlagsFromString('--expose-gc');
    Object.assign(globalThis, globals, {gc: vm.runInNewContext('gc')});
    dawn = create([]);
  }
  return runScene(scene, dawn, await import(pathToFileURL(path.join(packageFolder, 'gpulap.js'))), options);
}

const platforms = {Chromium: [needsChromium, runInChromium], Dawn: [needsDawn, runOnDawn]};

/** `check` gets what the scene returned. Unless it takes what was said as well, nothing may have been. */
export function testScene(name, scene, check, {only, ...options} = {}) {
  for (const [platform, [needs, run]] of Object.entries(platforms)) {
    if (!only || only === platform) {
      test(`${name} (${platform})`, {...needs, timeout: 300_000}, async () => {
        const {result, said} = await run(scene, options);
        assert.deepEqual(check.length > 1 ? [] : said, []);
        check(result, said);
      });
    }
  }
}
