// Where the benchmark's scenes run. `call(mode, method, ...args)` reaches one, and `clockMs()` is the time that the
// JavaScript thread has spent.
import path from 'node:path';
import {fileURLToPath, pathToFileURL} from 'node:url';

import {dawnEnvironment, launchWebGpu, packageFolder, serve} from '../tests/rig.js';

/** The thread's CPU time, as the kernel counts it: garbage collection, and talking to the GPU process, included. */
export async function openChromium(modes) {
  const origin = await serve({'/bench/': fileURLToPath(new URL('.', import.meta.url))});
  const browser = await launchWebGpu();
  const page = await browser.newPage();
  await page.goto(origin);
  await page.evaluate(async (modes) => {
    const library = await import('/node_modules/gpulap/gpulap.js');
    globalThis.scenes = {};
    for (const mode of modes) {
      globalThis.scenes[mode] = await (
        await import(`/bench/scene.js?${mode}`)
      ).createScene(navigator.gpu, library, mode);
    }
  }, modes);
  const devtools = await page.context().newCDPSession(page);
  await devtools.send('Performance.enable', {timeDomain: 'threadTicks'});
  return {
    name: `Chromium ${browser.version()}`,
    call: (...call) => page.evaluate(([mode, method, ...args]) => globalThis.scenes[mode][method](...args), call),
    clockMs: async () =>
      1000 * (await devtools.send('Performance.getMetrics')).metrics.find(({name}) => name === 'ThreadTime').value,
    close: () => browser.close(),
  };
}

/**
 * Dawn polls without rest while a promise waits, so the thread's CPU time would be the GPU's. This adds up the wall time
 * of what JavaScript runs instead: every timer, and what follows the mapping of a buffer.
 */
export async function openDawn(modes, hasOwnDriver) {
  Object.assign(process.env, hasOwnDriver ? {} : dawnEnvironment);
  const {create, globals} = await import('webgpu');
  Object.assign(globalThis, globals, {gpu: create([])});
  let spentMs = 0;
  const {setTimeout} = globalThis;
  globalThis.setTimeout = (callback, delayMs) =>
    setTimeout(() => {
      spentMs -= performance.now();
      callback();
      spentMs += performance.now();
    }, delayMs);
  const {getMappedRange} = globals.GPUBuffer.prototype;
  globals.GPUBuffer.prototype.getMappedRange = function (...args) {
    spentMs -= performance.now();
    // Queued from a microtask, this runs once all microtasks have.
    process.nextTick(() => (spentMs += performance.now()));
    return getMappedRange.apply(this, args);
  };
  const library = await import(pathToFileURL(path.join(packageFolder, 'gpulap.js')));
  const scenes = {};
  for (const mode of modes) {
    scenes[mode] = await (await import(`./scene.js?${mode}`)).createScene(globalThis.gpu, library, mode);
  }
  return {
    name: `Dawn on Node ${process.version}`,
    call: (mode, method, ...args) => scenes[mode][method](...args),
    clockMs: () => new Promise((resolve) => setImmediate(() => resolve(spentMs))),
    close: () => undefined,
  };
}
