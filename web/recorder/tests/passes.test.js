// What is recorded of passes, pipelines, debug groups and scopes.
import assert from 'node:assert/strict';

import {testScene} from './platforms.js';
import {report} from './rig.js';

const members = (row) => Object.fromEntries(row.members.map(({path, count}) => [path.slice(1).join('/'), count]));

testScene(
  'a pass has its label, counts, pipeline and workgroup size, and the program its results',
  async ({recorder, device, submit, pass, computeDescriptor, read, data}) => {
    const descriptor = computeDescriptor('', {entryPoint: 'idle', constants: {width: 16}});
    const promised = device.createComputePipelineAsync(descriptor);
    descriptor.compute.constants.width = 1;
    const wide = await promised;
    const session = recorder.start();
    submit(
      (encoder) => pass(encoder, 'twice', (p) => [p.dispatchWorkgroups(1), p.dispatchWorkgroups(1, undefined, 1)]),
      (encoder) => pass(encoder, 'wide', (p) => [p.setPipeline(wide), p.dispatchWorkgroups(2, 3, 5)]),
      (encoder) => pass(encoder, 'both', (p) => [p.dispatchWorkgroups(1), p.setPipeline(wide), p.dispatchWorkgroups(1)]),
    );
    return {bytes: await session.stop(), first: new Uint32Array(await read(data))[0]};
  },
  ({bytes, first}) => {
    const {row, spans, complete} = report(bytes);
    assert.deepEqual([first, spans.requested, spans.timed, complete], [3, 3, 3, true]);
    assert.deepEqual([row('twice').kind, row('twice').workgroup_size], ['compute_pass', [4, 2, 1]]);
    assert.deepEqual([row('twice').workload.dispatches, row('twice').workload.grid], [2, [1, 1, 1]]);
    assert.deepEqual(members(row('twice')), {add: 2});
    assert.deepEqual([row('wide').workgroup_size, row('wide').workload.workgroups], [[16, 2, 1], 30]);
    assert.match(row('wide').members[0].name, /^idle#[0-9a-f]{6}$/);
    assert.deepEqual([row('both').workgroup_size, row('both').members.length], [null, 2]);
  },
);

testScene(
  'each pass gets the time that the program measures for itself',
  async ({recorder, device, submit, pass, add, group, computeDescriptor, read}) => {
    const spin = device.createComputePipeline(computeDescriptor('spin', {entryPoint: 'spin'}));
    const querySet = device.createQuerySet({type: 'timestamp', count: 4});
    const resolved = device.createBuffer({size: 256, usage: GPUBufferUsage.QUERY_RESOLVE | GPUBufferUsage.COPY_SRC});
    const own = (index) => (encoder) => {
      const timestampWrites = {querySet, beginningOfPassWriteIndex: index, endOfPassWriteIndex: index + 1};
      const p = encoder.beginComputePass({label: 'own', timestampWrites});
      p.setPipeline(add);
      p.setBindGroup(0, group);
      p.dispatchWorkgroups(1);
      p.end();
    };
    const session = recorder.start();
    const heavy = (encoder) => pass(encoder, 'heavy', (p) => [p.setPipeline(spin), p.dispatchWorkgroups(1)]);
    submit('before', own(0), heavy, own(2), 'after', (encoder) => encoder.resolveQuerySet(querySet, 0, 4, resolved, 0));
    const [begin, end, nextBegin, nextEnd] = new BigInt64Array(await read(resolved));
    return {bytes: await session.stop(), ownNs: [end - begin, nextEnd - nextBegin].map(Number), betweenNs: Number(nextBegin - end)};
  },
  ({bytes, ownNs, betweenNs}) => {
    const {row, untimed} = report(bytes);
    assert.deepEqual([untimed, row('own').workload.dispatches], [{app_owned: 2}, 2]);
    assert.ok(ownNs.every((ns) => ns >= 0 && ns < 60e9));
    // A busy machine can add to the time between the passes, but the work has a floor.
    assert.ok(row('heavy').total_ns <= betweenNs && row('heavy').total_ns > 500_000, `${row('heavy').total_ns} of ${betweenNs}`);
  },
);

testScene(
  'draws are counted, in bundles from before the session too',
  async ({recorder, device, submit, buffer, renderDescriptor, colorAttachments, format}) => {
    const solid = device.createRenderPipeline(renderDescriptor('solid'));
    const bundled = await device.createRenderPipelineAsync(renderDescriptor('bundled'));
    const indices = buffer(GPUBufferUsage.INDEX, [0, 1, 2, 2, 1, 0]);
    const indirect = buffer(GPUBufferUsage.INDIRECT, [3, 1, 0, 0]);
    const bundleOf = (work) => {
      const encoder = device.createRenderBundleEncoder({colorFormats: [format]});
      encoder.setPipeline(bundled);
      work(encoder);
      return encoder.finish();
    };
    const hundred = bundleOf((encoder) => Array.from({length: 100}, () => encoder.draw(3, 2)));
    const hidden = bundleOf((encoder) => [encoder.drawIndirect(indirect, 0), encoder.draw(3)]);
    const draw = (label, work) => (encoder) => {
      const pass = encoder.beginRenderPass({label, colorAttachments});
      pass.setPipeline(solid);
      work(pass);
      pass.end();
    };
    const session = recorder.start();
    submit(
      draw('direct', (pass) => [pass.draw(3), pass.setIndexBuffer(indices, 'uint32'), pass.drawIndexed(6, 4)]),
      draw('bundles', (pass) => [pass.draw(3), pass.executeBundles([hundred, hundred].values())]),
      draw('indirect', (pass) => [pass.drawIndirect(indirect, 0), pass.executeBundles([hidden])]),
      draw('clear', () => undefined),
    );
    return session.stop();
  },
  (bytes) => {
    const {row, spans} = report(bytes);
    const counts = (name) => ['draws', 'vertices', 'instances'].map((amount) => row(name).workload[amount]);
    assert.deepEqual([spans.timed, row('direct').kind], [4, 'render_pass']);
    assert.deepEqual(counts('direct'), [2, 27, 5]);
    assert.deepEqual(counts('bundles'), [201, 1203, 401]);
    assert.deepEqual(members(row('bundles')), {solid: 1, bundled: 200});
    assert.deepEqual(counts('indirect'), [3, null, null]);
    assert.deepEqual(counts('clear'), [0, 0, 0]);
  },
);

testScene(
  'debug groups and scopes nest either way, and scopes span encoders',
  async ({recorder, submit, pass, sleep}) => {
    const session = recorder.start();
    const push = (name) => (encoder) => encoder.pushDebugGroup(name);
    const pop = (encoder) => encoder.popDebugGroup();
    const inner = (encoder) => recorder.scope('inner', () => [pass(encoder, 'b'), pass(encoder, 'b')], {flops: 7});
    await recorder.scope('outer', async () => {
      submit(push('group'), 'a', inner, 'c', pop);
      await sleep(1);
      recorder.scope('nested', () => [submit('d'), submit('d')], {bytes: 1000});
    });
    const labelled = (p) => [p.pushDebugGroup('part'), p.dispatchWorkgroups(1), p.popDebugGroup(), p.dispatchWorkgroups(1)];
    submit((encoder) => pass(encoder, 'e', labelled));
    recorder.beginScope('empty').end();
    return session.stop();
  },
  (bytes) => {
    const {row, paths, untimed} = report(bytes);
    const inGroup = ['', '/a', '/c', '/inner', '/inner/b'].map((path) => `outer/group${path}`);
    assert.deepEqual(paths, ['e', 'e/part', 'empty', 'outer', ...inGroup, 'outer/nested', 'outer/nested/d']);
    assert.deepEqual(untimed, {shared: 1, no_work: 1});
    assert.deepEqual([row('outer').count, row('outer').workload.dispatches], [1, 6]);
    assert.ok(row('outer').flags.includes('derived'));
    assert.deepEqual([row('outer', 'nested').count, row('outer', 'nested').workload.bytes], [1, 1000]);
    assert.deepEqual([row('outer', 'group', 'inner').count, row('outer', 'group', 'inner').workload.flops], [1, 7]);
    assert.deepEqual(members(row('e')), {'part/add': 1, add: 1});
  },
);

testScene(
  'a scope that begins in a debug group and goes on outside it has its amounts once',
  ({recorder, submit, pass}) => {
    const session = recorder.start();
    submit((encoder) => {
      encoder.pushDebugGroup('group');
      recorder.scope('split', () => [pass(encoder, 'a'), submit('b')], {bytes: 1000});
      encoder.popDebugGroup();
    });
    return session.stop();
  },
  (bytes) => {
    const {row} = report(bytes);
    assert.deepEqual([row('group', 'split').workload.bytes, row('split').workload.bytes ?? 0], [1000, 0]);
  },
);

testScene(
  'a method that the recorder does not know is forwarded, and makes the workload unknown',
  async ({recorder, device, submit, pass, buffer, renderDescriptor, colorAttachments, format}) => {
    // Like an extension, these do their work out of the recorder's sight.
    const {prototype} = globalThis.GPUComputePassEncoder;
    prototype.future = function (count) {
      prototype.dispatchWorkgroups.call(this, count);
      return `did ${count}`;
    };
    globalThis.GPURenderBundleEncoder.prototype.future = () => undefined;

    const session = recorder.start();
    let answer;
    const indirect = buffer(GPUBufferUsage.INDIRECT, [1, 1, 1]);
    const bundle = device.createRenderBundleEncoder({colorFormats: [format]});
    bundle.setPipeline(device.createRenderPipeline(renderDescriptor('solid')));
    bundle.draw(3);
    bundle.future();
    submit(
      (encoder) => encoder.pushDebugGroup('all'),
      (encoder) => pass(encoder, 'unknown', (p) => [p.dispatchWorkgroups(1), (answer = p.future(2))]),
      (encoder) => pass(encoder, 'indirect', (p) => p.dispatchWorkgroupsIndirect(indirect, 0)),
      (encoder) => {
        const p = encoder.beginRenderPass({label: 'bundle', colorAttachments});
        p.executeBundles([bundle.finish()]);
        p.end();
      },
      (encoder) => encoder.popDebugGroup(),
    );
    return {bytes: await session.stop(), answer};
  },
  ({bytes, answer}) => {
    const {row, untimed} = report(bytes);
    assert.deepEqual([answer, untimed], ['did 2', {}]);
    assert.deepEqual([row('all', 'unknown').workload.dispatches, row('all', 'unknown').workgroup_size], [null, null]);
    assert.deepEqual([row('all', 'indirect').workload.dispatches, row('all', 'indirect').workload.workgroups], [1, null]);
    assert.deepEqual([row('all', 'bundle').workload.draws, row('all').workload.dispatches], [null, null]);
  },
);

testScene(
  'objects stay what WebGPU made, and descriptors stay as the program made them',
  async ({recorder, device, colorAttachments}) => {
    class Descriptor {
      #attachments = colorAttachments;
      get label() {
        return 'inherited';
      }
      get colorAttachments() {
        return this.#attachments;
      }
    }
    const session = recorder.start();
    const encoder = device.createCommandEncoder({label: 'encoder'});
    const render = encoder.beginRenderPass(Object.freeze(new Descriptor()));
    render.end();
    const compute = encoder.beginComputePass();
    compute.end();
    const unnamed = device.createCommandEncoder();
    unnamed.beginComputePass(Object.freeze({})).end();
    unnamed.beginComputePass({label: '\ufeff<b>%s é 日本\n'}).end();
    device.queue.submit(new Set([encoder.finish(), unnamed.finish()]));
    const objects = {GPUDevice: device, GPUCommandEncoder: encoder, GPURenderPassEncoder: render, GPUComputePassEncoder: compute};
    const strangers = Object.keys(objects).filter((name) => !(objects[name] instanceof globalThis[name]));
    return {bytes: await session.stop(), strangers, label: render.label};
  },
  ({bytes, strangers, label}) => {
    assert.deepEqual([strangers, label], [[], 'inherited']);
    assert.deepEqual(report(bytes).paths, ['compute pass', 'encoder', 'inherited', '\ufeff<b>%s é 日本\n']);
  },
);

testScene(
  'thousands of passes in flight, over several query sets, are all timed',
  async ({recorder, submit, sleep}) => {
    const session = recorder.start();
    const empty = (encoder) => encoder.beginComputePass({label: 'empty'}).end();
    for (const count of [2100, 7, 300, 1, 2500]) {
      submit(...Array(count).fill(empty), 'last');
      await sleep(20);
    }
    return session.stop();
  },
  (bytes) => {
    const {row, untimed} = report(bytes);
    assert.deepEqual([row('empty').timed, row('last').timed, untimed], [4908, 5, {}]);
  },
);

const threePasses = async ({recorder, submit}) => {
  const session = recorder.start();
  submit('a', 'a', 'a');
  return {bytes: await session.stop(), resolutionNs: session.resolutionNs};
};

testScene(
  'quantised timestamps are detected and explained, in a short run too',
  threePasses,
  ({bytes, resolutionNs}) => {
    const {finding, devices} = report(bytes);
    assert.deepEqual([resolutionNs, devices[0].queues[0].resolution_ns], [65536, 65536]);
    assert.match(finding('quantized_timestamps').message, /steps of 65\.5us.*timestamp_quantization/);
  },
  {only: 'Dawn'},
);

testScene(
  'exact timestamps are not called quantised',
  threePasses,
  ({bytes}) => assert.equal(report(bytes).finding('quantized_timestamps'), undefined),
  {only: 'Chromium'},
);

testScene(
  'without timestamp-query it is quiet, and counts the passes',
  async ({recorder, device, submit}) => {
    let querySets = 0;
    device.createQuerySet = () => querySets++;
    const session = recorder.start({frameLimit: 1});
    recorder.scope('scope', () => submit((encoder) => encoder.pushDebugGroup('group'), 'a', (encoder) => encoder.popDebugGroup()));
    recorder.frame();
    return {bytes: await session.bytes, querySets, hasTimestamps: recorder.hasTimestamps};
  },
  ({bytes, querySets, hasTimestamps}) => {
    const {row, untimed, finding} = report(bytes);
    assert.deepEqual([querySets, hasTimestamps, untimed], [0, false, {unsupported: 3}]);
    assert.equal(row('scope', 'group', 'a').workload.dispatches, 1);
    assert.match(finding('no_timestamp_query').message, /does not offer timestamp-query/);
  },
  {hidesTimestamps: true},
);
