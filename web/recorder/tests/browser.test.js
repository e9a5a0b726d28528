// What only a browser does to a recording.
import assert from 'node:assert/strict';
import {after, test} from 'node:test';

import {needsChromium} from '../../tests/support.js';
import {launchWebGpu, report, serve} from './rig.js';

let browser;
after(() => browser?.close());

test('a page that forbids WebAssembly keeps its device, and is told why it cannot record', needsChromium, async () => {
  browser ??= await launchWebGpu();
  const page = await browser.newPage();
  await page.goto(await serve({}, {'content-security-policy': "script-src 'self'"}));
  const outcome = await page.evaluate(async () => {
    const {createRecorder} = await import('/node_modules/gpulap/gpulap.js');
    const recorder = await createRecorder(await navigator.gpu.requestAdapter());
    recorder.device.queue.submit([recorder.device.createCommandEncoder().finish()]);
    await recorder.device.queue.onSubmittedWorkDone();
    try {
      return recorder.start();
    } catch (error) {
      return error.message;
    }
  });
  assert.match(outcome, /^gpulap: cannot record without WebAssembly: .*Content Security/i);
});

test('a crash of the GPU process ends the session, and the capture says so', needsChromium, async () => {
  browser ??= await launchWebGpu();
  const page = await browser.newPage();
  await page.goto(await serve());
  await page.evaluate(async () => {
    const {createRecorder} = await import('/node_modules/gpulap/gpulap.js');
    const recorder = await createRecorder(await navigator.gpu.requestAdapter());
    const session = (globalThis.session = recorder.start({live: true}));
    globalThis.passes = 0;
    await new Promise((resolve) => {
      setInterval(() => {
        globalThis.passes += session.isRecording;
        const encoder = recorder.device.createCommandEncoder();
        encoder.beginComputePass().end();
        recorder.device.queue.submit([encoder.finish()]);
        recorder.frame();
        if (session.poll()) {
          resolve();
        }
      }, 5);
    });
  });
  await (await browser.newBrowserCDPSession()).send('Browser.crashGpuProcess');
  const {bytes, passes} = await page.evaluate(async () => ({bytes: [...(await globalThis.session.bytes)], passes: globalThis.passes}));
  const {complete, spans, untimed, finding} = report(bytes);
  assert.deepEqual([complete, spans.requested, Object.keys(untimed)], [true, passes, ['device_lost']]);
  assert.ok(spans.timed > 0);
  assert.match(finding('device_loss_reason').message, /which ended the session/);
});
