// Sessions, frames, windows, live results and options.
import assert from 'node:assert/strict';

import {testScene} from './platforms.js';
import {report} from './rig.js';

testScene(
  'sessions come and go on one device, and each has only its own work',
  async ({recorder, device, submit, pass, read, data}) => {
    submit('before');
    const early = device.createCommandEncoder();
    early.pushDebugGroup('from before');
    const first = recorder.start({frameLimit: 3});
    pass(early, 'first');
    early.popDebugGroup();
    device.queue.submit([early.finish()]);
    let frames = 0;
    for (; first.isRecording; frames++) {
      submit('first');
      recorder.frame();
    }
    submit('between');
    // The first is still waiting for its work.
    const second = recorder.start();
    submit('second');
    const isCurrent = recorder.session === second;
    const captures = await Promise.all([first.bytes, second.stop(), second.stop()]);
    recorder.scope('after', () => submit('after'));
    recorder.frame();
    recorder.mark('after');
    return {captures, frames, isCurrent, hasSession: !!recorder.session, runs: new Uint32Array(await read(data))[0]};
  },
  ({captures, frames, isCurrent, hasSession, runs}) => {
    const [first, second] = captures.slice(0, 2).map((bytes) => report(bytes));
    assert.deepEqual([frames, isCurrent, hasSession, runs], [3, true, false, 8]);
    assert.deepEqual([first.paths, first.frames, first.spans.timed, first.complete], [['first'], 3, 4, true]);
    assert.deepEqual([second.paths, second.spans.timed], [['second'], 1]);
    assert.deepEqual(captures[2], captures[1]);
  },
);

testScene(
  'windows count frames, marks and dispatches as in C, and the last one ends the session',
  async ({recorder, submit}) => {
    const captures = [];
    for (const window of [
      {skipFrames: 6, frames: 2},
      {after: ' RESET:2 ', until: 'reset'},
      {after: 'marker', limit: 3},
      {skipFrames: 2, frames: 1, repeat: 2},
      {kernel: 'ad*:4'},
    ]) {
      const session = recorder.start({window});
      for (let frame = 1; frame <= 9; frame++) {
        submit(`frame ${frame}`, (encoder) => frame === 4 && encoder.insertDebugMarker('marker'));
        recorder.frame();
        if (frame % 2 === 0) {
          recorder.mark('reset');
        }
      }
      captures.push(await session.bytes);
    }
    return captures;
  },
  (captures) => {
    const reports = captures.map((bytes) => report(bytes));
    const frames = reports.map(({paths}) => paths.map((path) => path.replace('frame ', '')).join());
    assert.deepEqual(frames, ['7,8', '5,6', '5,6,7', '3,6', '4']);
    reports.forEach(({untimed}) => assert.deepEqual(untimed, {}));
  },
);

testScene(
  'a window has the encoder that opens it, long after the program began too',
  async ({recorder, submit, sleep}) => {
    await sleep(Math.max(0, 1000 - performance.now()));
    const captures = [];
    for (const window of [{frames: 1}, {after: 'first', frames: 1}]) {
      const session = recorder.start({window});
      submit('first', 'next');
      recorder.frame();
      captures.push(await session.stop());
    }
    return captures;
  },
  (captures) => captures.forEach((bytes) => assert.deepEqual([report(bytes).row('next').timed, report(bytes).untimed], [1, {}])),
);

testScene(
  'a duration ends the session although the program has gone idle',
  ({recorder, submit}) => {
    const session = recorder.start({window: {duration: '1s'}});
    submit('only');
    return session.bytes;
  },
  (bytes) => assert.equal(report(bytes).row('only').timed, 1),
);

testScene(
  'passes that were encoded before the session and run in it are counted',
  async ({recorder, device, encode, pass}) => {
    const finished = encode('a', 'b');
    const open = device.createCommandEncoder();
    pass(open, 'c');
    const session = recorder.start();
    pass(open, 'seen');
    device.queue.submit([finished, open.finish()]);
    return session.stop();
  },
  (bytes) => {
    const {row, untimed} = report(bytes);
    const earlier = row('(encoded before the session)');
    assert.deepEqual([row('seen').timed, untimed, earlier.workload.dispatches], [1, {outside_window: 3}, null]);
  },
);

testScene(
  'pause, resume, marks and a frame mark',
  async ({recorder, submit}) => {
    const session = recorder.start({frameMark: 'present', frameLimit: 3, window: {paused: true}});
    submit('paused');
    session.resume();
    recorder.mark('loaded');
    submit('shown', 'Present');
    recorder.frame();
    submit('shown', 'Present');
    session.pause();
    submit('paused', 'Present');
    return session.bytes;
  },
  (bytes) => {
    const {paths, row, recorded, marks} = report(bytes);
    assert.deepEqual([paths, row('shown').timed, recorded.frames_run], [['Present', 'shown'], 2, 3]);
    assert.ok(marks.some(({name}) => name === 'loaded'));
  },
);

testScene(
  'a ring holds its spans back until it is saved',
  async ({recorder, submit, sleep}) => {
    const session = recorder.start({live: true, window: {ring: '10min'}});
    submit('kept');
    recorder.frame();
    while (!session.poll()) {
      await sleep(5);
    }
    const saved = session.save();
    submit('later');
    return [saved, await session.stop()];
  },
  ([saved, whole]) => {
    assert.deepEqual([report(whole).paths, report(whole).complete], [['kept', 'later'], true]);
    const {paths, complete} = report(saved, {isChecked: false});
    assert.deepEqual([paths, complete], [['kept'], false]);
  },
);

testScene(
  'live frames arrive while it records, and agree with the capture',
  async ({recorder, submit, sleep}) => {
    const session = recorder.start({live: true});
    const frames = [];
    for (let count = 1; count <= 3; count++) {
      recorder.scope('all', () => submit(...Array(count).fill('pass')), {items: 5});
      recorder.frame();
      let frame;
      while (!(frame = session.poll())) {
        await sleep(5);
      }
      frames.push(frame);
    }
    const bytes = await session.stop();
    const liveOnly = recorder.start({live: true, keepsCapture: false});
    submit('last');
    return {frames, bytes, rest: session.poll() ?? null, none: await liveOnly.stop(), last: liveOnly.poll(), nowMs: performance.now()};
  },
  ({frames, bytes, rest, none, last, nowMs}) => {
    assert.deepEqual(frames.map(({frame, requested, timed}) => [frame, requested, timed]), [[1, 2, 2], [2, 3, 3], [3, 4, 4]]);
    const [all] = frames[2].roots;
    assert.deepEqual([all.name, all.kind, all.timing, all.workload.items, all.workload.dispatches], ['all', 'scope', 'timed', 5, 3]);
    assert.ok(all.flags.includes('derived') && all.startNs > 0 && all.startNs < nowMs * 1e6);
    assert.deepEqual(all.children.map(({workgroupSize}) => workgroupSize), Array(3).fill([4, 2, 1]));
    assert.match(frames[2].text, /all.*\n +pass/);
    const {row, gpu_busy_ns} = report(bytes);
    const sum = (values) => values.reduce((total, value) => total + value);
    assert.equal(sum(frames.flatMap(({roots}) => roots[0].children.map(({durationNs}) => durationNs))), row('all', 'pass').total_ns);
    assert.equal(sum(frames.map(({gpuBusyNs}) => gpuBusyNs)), gpu_busy_ns);
    assert.deepEqual([rest, none, last.roots[0].name], [null, [], 'last']);
  },
);

testScene(
  'animation frames each hold one round of the program, wherever the session starts',
  async ({recorder, submit}) => {
    let session;
    let startsInside = false;
    let isRunning = true;
    const options = {animationFrames: true, frameLimit: 4, live: true};
    (function draw() {
      if (isRunning) {
        requestAnimationFrame(draw);
        session = startsInside ? recorder.start(options) : session;
        startsInside = false;
        submit('a');
        submit('b');
        recorder.frame();
      }
    })();
    const counts = async () => {
      await session.bytes;
      return Array.from({length: 5}, () => session.poll()?.requested);
    };
    session = recorder.start(options);
    const outside = await counts();
    startsInside = true;
    await new Promise(requestAnimationFrame);
    const inside = await counts();
    isRunning = false;
    return [outside, inside];
  },
  (counts) => assert.deepEqual(counts, Array(2).fill([2, 2, 2, 2, null])),
  {only: 'Chromium'},
);

testScene(
  'intercepted devices have what the program asked for, until that is undone',
  async ({gpu, library}) => {
    const recorders = [];
    const undo = library.interceptDevices(gpu, (recorder) => recorders.push(recorder));
    library.interceptDevices(undefined, () => recorders.push('none'))();
    const request = async () => {
      const adapter = await gpu.requestAdapter();
      return adapter.requestDevice({label: 'mine', requiredFeatures: ['depth-clip-control'].values()});
    };
    const device = await request();
    const wasFirst = recorders[0]?.device === device;
    undo();
    const later = await request();
    const facts = [device, later].map(({label, features}) => [label, ...['depth-clip-control', 'timestamp-query'].map((name) => features.has(name))]);
    [device, later].forEach((made) => made.destroy());
    return {wasFirst, count: recorders.length, facts};
  },
  (result) => assert.deepEqual(result, {wasFirst: true, count: 1, facts: [['mine', true, true], ['mine', true, false]]}),
  {only: 'Chromium'},
);

testScene(
  'a bad option is named, and starts nothing',
  async ({recorder, device, library, thrown}) => {
    const messages = [
      100,
      {framelimit: 3},
      {frameLimit: '3'},
      {frameLimit: 0},
      {maxSlots: 1e6},
      {keepsCapture: false},
      {animationFrames: true, frameMark: 'present'},
      {window: null},
      {window: {skip_frames: 1}},
      {window: {frames: -1}},
      {window: {delay: 500}},
      {window: {duration: 'soon'}},
      {window: {after: {}}},
      {window: {repeat: 3}},
    ].map((options) => thrown(() => recorder.start(options)));
    const session = recorder.start({frameLimit: undefined, window: {frames: undefined}});
    messages.push(
      thrown(() => recorder.start()),
      thrown(() => session.poll()),
      thrown(() => recorder.mark()),
      thrown(() => recorder.scope('name')),
      thrown(() => recorder.beginScope('name', {bytes: NaN})),
      thrown(() => library.interceptDevices(device, () => undefined)),
      await library.createRecorder(null).catch(String),
      await library.createRecorder(device).catch(String),
    );
    return {messages, bytes: await session.stop()};
  },
  ({messages, bytes}) => {
    const expected = [
      /options must be an object, not 100$/,
      /"framelimit" is not in a session's options, which can hold frameLimit, /,
      /frameLimit must be a whole number from 1, not "3"$/,
      /frameLimit must be a whole number from 1, not 0$/,
      /maxSlots must be a whole number from 2 to 131072, not 1000000$/,
      /would give nothing/,
      /give only one/,
      /window must be an object, not null$/,
      /"skip_frames" is not in window, which can hold skipFrames, /,
      /window.frames must be a whole number from 1, not -1$/,
      /window.delay must be a string with its unit, such as "500ms", not 500$/,
      /window.duration must be a time, .* not "soon"$/,
      /window.after must be a name/,
      /repeat needs a window that closes/,
      /recording this device already/,
      /only a session started with `live: true`/,
      /must be a string, not undefined$/,
      /use beginScope/,
      /bytes must be a number from 0, not NaN$/,
      /takes navigator.gpu/,
      /requestAdapter\(\) found none/,
      /makes the device itself/,
    ];
    assert.equal(messages.length, expected.length);
    messages.forEach((message, index) => assert.match(String(message), expected[index]));
    assert.equal(report(bytes).spans.requested, 0);
  },
  {only: 'Dawn'},
);
