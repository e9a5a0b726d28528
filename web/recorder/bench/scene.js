// The benchmark's program, for a page or Node. Import it once for each mode, so that they share no compiled code.

export const passesInFrame = 200;
const code = `
  @compute @workgroup_size(1) fn idle() {}
  @vertex fn point() -> @builtin(position) vec4f { return vec4f(9); }
  @fragment fn white() -> @location(0) vec4f { return vec4f(1); }`;

/** `mode` is 'plain', 'stamped' (timestampWrites that nobody reads), 'wrapped' (no session) or 'recording'. */
export async function createScene(gpu, library, mode) {
  const adapter = await gpu.requestAdapter();
  const recorder = mode === 'wrapped' || mode === 'recording' ? await library.createRecorder(adapter) : undefined;
  const device = recorder?.device ?? (await adapter.requestDevice({requiredFeatures: ['timestamp-query']}));
  const module = device.createShaderModule({code});
  const format = 'rgba8unorm';
  const compute = device.createComputePipeline({layout: 'auto', compute: {module}});
  const render = device.createRenderPipeline({
    layout: 'auto',
    vertex: {module},
    fragment: {module, targets: [{format}]},
  });
  const view = device.createTexture({size: [1, 1], format, usage: GPUTextureUsage.RENDER_ATTACHMENT}).createView();
  const colorAttachments = [{view, loadOp: 'load', storeOp: 'store'}];
  const querySet = device.createQuerySet({type: 'timestamp', count: 2 * passesInFrame});
  const descriptors = Array.from({length: passesInFrame}, (_, index) => ({
    label: `pass ${index % 50}`,
    colorAttachments,
    ...(mode === 'stamped' && {
      timestampWrites: {querySet, beginningOfPassWriteIndex: 2 * index, endOfPassWriteIndex: 2 * index + 1},
    }),
  }));

  function encodePass(encoder, descriptor, draws) {
    if (draws) {
      const pass = encoder.beginRenderPass(descriptor);
      pass.setPipeline(render);
      for (let draw = 0; draw < draws; draw++) {
        pass.draw(3);
      }
      pass.end();
    } else {
      const pass = encoder.beginComputePass(descriptor);
      pass.setPipeline(compute);
      pass.dispatchWorkgroups(1);
      pass.end();
    }
  }

  function frame({passesInSubmit, draws}) {
    for (let first = 0; first < passesInFrame; first += passesInSubmit) {
      const encoder = device.createCommandEncoder();
      for (let index = first; index < first + passesInSubmit; index++) {
        encodePass(encoder, descriptors[index], draws);
      }
      device.queue.submit([encoder.finish()]);
    }
    recorder?.frame();
  }

  let session;
  return {
    describe: () => ({
      name: adapter.info.device || `${adapter.info.vendor} ${adapter.info.architecture}`,
      isSoftware: adapter.info.isFallbackAdapter,
    }),
    start() {
      session = mode === 'recording' ? recorder.start() : undefined;
    },
    /** Each frame runs in a timer, and is waited for. */
    async run(shape, frames) {
      for (let count = 0; count < frames; count++) {
        await new Promise((resolve) => setTimeout(() => resolve(frame(shape))));
        await device.queue.onSubmittedWorkDone();
      }
    },
    stop: async () => session && [...(await session.stop())],
  };
}
