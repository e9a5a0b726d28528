// What goes wrong is counted with its reason, and the program sees what it would have without the recorder.
import assert from 'node:assert/strict';

import {testScene} from './platforms.js';
import {report} from './rig.js';

testScene(
  'work that WebGPU refuses is not_run, with the same errors as without a session',
  async ({recorder, device, submit, encode, pass, refusal, sleep}) => {
    const mistakes = [
      () => submit('invalid', (encoder) => pass(encoder, 'invalid', (p) => p.dispatchWorkgroups(1e6))),
      () => submit((encoder) => encoder.beginComputePass({label: 'never ended'})),
      () => submit((encoder) => encoder.pushDebugGroup('never popped'), 'in group'),
      () => submit('popped too often', (encoder) => encoder.popDebugGroup()),
      () => {
        const twice = encode('good');
        device.queue.submit([twice]);
        device.queue.submit([encode('beside a used buffer'), twice]);
      },
    ];
    const run = async () => {
      const errors = [];
      for (const mistake of mistakes) {
        errors.push(await refusal(mistake));
        submit('good');
      }
      return errors;
    };
    const plain = await run();
    const session = recorder.start({live: true});
    const recorded = await run();
    // The second time, the slots hold earlier timestamps.
    recorder.frame();
    while (!session.poll()) {
      await sleep(5);
    }
    await run();
    return {plain, recorded, bytes: await session.stop()};
  },
  ({plain, recorded, bytes}) => {
    const firstLines = (errors) => errors.map((error) => error.split('\n')[0]);
    assert.deepEqual(firstLines(recorded), firstLines(plain));
    const {row, spans, untimed} = report(bytes);
    assert.deepEqual([row('good').timed, spans.timed, untimed], [12, 12, {not_run: 14}]);
  },
);

testScene(
  'a call that throws still throws, and is not counted',
  async ({recorder, device, submit, pass, thrown}) => {
    const attempt = () => {
      const errors = [thrown(() => device.queue.submit()), thrown(() => device.queue.submit([null]))];
      submit(
        (encoder) => errors.push(thrown(() => encoder.beginRenderPass({})), thrown(() => encoder.beginRenderPass())),
        (encoder) => pass(encoder, 'pass', (p) => [errors.push(thrown(() => p.dispatchWorkgroups())), p.dispatchWorkgroups(1)]),
      );
      return errors;
    };
    const plain = attempt();
    const session = recorder.start();
    const recorded = attempt();
    const inScope = thrown(() => recorder.scope('thrown out', () => JSON.parse('')));
    submit('after');
    return {plain, recorded, inScope, bytes: await session.stop()};
  },
  ({plain, recorded, inScope, bytes}) => {
    assert.ok(plain.every(Boolean) && inScope);
    assert.deepEqual(recorded, plain);
    const {row, paths, untimed} = report(bytes);
    assert.deepEqual([paths, untimed, row('pass').workload.dispatches], [['after', 'pass', 'thrown out'], {no_work: 1}, 1]);
  },
  // Dawn aborts on some of these, with or without the recorder.
  {only: 'Chromium'},
);

testScene(
  'an encoder may wait for frames, and one that outlives the session is not_run and unharmed',
  async ({recorder, device, encode, pass, read, data, sleep}) => {
    const session = recorder.start({frameLimit: 3, live: true});
    const held = encode('held');
    const finished = encode('finished');
    const open = device.createCommandEncoder();
    pass(open, 'open');
    recorder.frame();
    await sleep(50);
    globalThis.gc();
    recorder.frame();
    device.queue.submit([held]);
    recorder.frame();
    const bytes = await session.bytes;
    const next = recorder.start();
    pass(open, 'next');
    device.queue.submit([finished, open.finish()]);
    return {captures: [bytes, await next.stop()], runs: new Uint32Array(await read(data))[0]};
  },
  ({captures, runs}) => {
    const [first, next] = captures.map((bytes) => report(bytes));
    assert.deepEqual([runs, first.row('held').timed, first.untimed], [4, 1, {not_run: 2}]);
    assert.deepEqual([next.row('next').timed, next.spans.timed, next.untimed], [1, 1, {outside_window: 2}]);
  },
);

testScene(
  'a dropped encoder gives its slots back when it is collected',
  async ({recorder, encode, submit, sleep}) => {
    const session = recorder.start({maxSlots: 2, live: true});
    encode('dropped');
    for (let frame; frame?.timed !== 1; frame = session.poll()) {
      globalThis.gc();
      await sleep(30);
      submit('later');
      recorder.frame();
    }
    return session.stop();
  },
  (bytes) => {
    const {row} = report(bytes);
    assert.ok(row('dropped').untimed.not_run === 1 && row('later').timed > 0);
  },
);

testScene(
  'past maxSlots passes are pool_exhausted, and still run',
  async ({recorder, submit, read, data, sleep}) => {
    const session = recorder.start({maxSlots: 8, live: true});
    submit('a', 'a', 'a');
    submit('a', 'a', 'a');
    recorder.frame();
    while (!session.poll()) {
      await sleep(5);
    }
    submit('b', 'b', 'b', 'b');
    return {bytes: await session.stop(), runs: new Uint32Array(await read(data))[0]};
  },
  ({bytes, runs}) => {
    const {row, untimed} = report(bytes);
    assert.deepEqual([runs, row('a').timed, row('b').timed, untimed], [10, 4, 4, {pool_exhausted: 2}]);
  },
);

testScene(
  'after a query set fails, passes go without timestamps and the program runs on',
  async ({recorder, device, submit, refusal, sleep}) => {
    const createQuerySet = device.createQuerySet.bind(device);
    device.createQuerySet = (descriptor) => createQuerySet({...descriptor, count: 1e6});
    const errors = [];
    const session = recorder.start({onError: (error) => errors.push(error.message)});
    await refusal(() => submit('first'));
    while (errors.length === 0) {
      await sleep(5);
    }
    return {errors, refused: await refusal(() => submit('later')), bytes: await session.stop()};
  },
  ({errors, refused, bytes}) => {
    const {row, finding} = report(bytes);
    assert.deepEqual([errors.length, refused, row('later').untimed], [1, null, {pool_exhausted: 1}]);
    assert.match(finding('no_query_set').message, /could not make room for timestamps/);
  },
);

testScene(
  'the loss of the device ends the session, with what was in flight counted',
  async ({recorder, device, submit, encode, sleep}) => {
    const session = recorder.start({live: true});
    submit('done');
    recorder.frame();
    while (!session.poll()) {
      await sleep(5);
    }
    submit('in flight');
    encode('unsubmitted');
    device.destroy();
    submit('too late');
    return [await session.bytes, await recorder.start().bytes];
  },
  (captures) => {
    const [lost, later] = captures.map((bytes) => report(bytes));
    assert.deepEqual([lost.complete, lost.row('done').timed, lost.untimed], [true, 1, {not_run: 1, device_lost: 2}]);
    assert.equal(later.spans.requested, 0);
  },
);

testScene(
  'results that never come are unfinished after drainMs',
  async ({recorder, device, submit}) => {
    const createBuffer = device.createBuffer.bind(device);
    device.createBuffer = (descriptor) => Object.assign(createBuffer(descriptor), {mapAsync: () => new Promise(() => undefined)});
    const session = recorder.start({drainMs: 50});
    submit('stuck');
    return session.stop();
  },
  (bytes) => assert.deepEqual(report(bytes).untimed, {unfinished: 1}),
);

testScene(
  'a scope that is never ended is named, and does not swallow later frames',
  async ({recorder, submit}) => {
    const session = recorder.start();
    const leaked = recorder.beginScope('leaked');
    for (const name of ['a', 'b', 'c']) {
      submit(name);
      recorder.frame();
    }
    leaked.end();
    return session.stop();
  },
  (bytes, said) => {
    const {paths, untimed} = report(bytes);
    assert.deepEqual([paths, untimed], [['c', 'leaked', 'leaked/a', 'leaked/b'], {misuse: 1}]);
    assert.deepEqual(said, ['scope "leaked" was never ended']);
  },
);
