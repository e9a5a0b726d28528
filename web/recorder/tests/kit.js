// What a test's scene works with, in a page or in Node.

const code = `
  override width: u32 = 4;
  @group(0) @binding(0) var<storage, read_write> data: array<u32>;
  @compute @workgroup_size(width, 2) fn add(@builtin(local_invocation_index) index: u32) {
    data[index] += 1;
  }
  @compute @workgroup_size(width, 2) fn idle() {}
  @compute @workgroup_size(1) fn spin() {
    for (var i = 0u; i < 2000000; i++) { data[0] = data[0] * 1664525 + i; }
  }
  @vertex fn corner(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    return vec4f(f32(index & 1), f32(index >> 1), 0, 1);
  }
  @fragment fn white() -> @location(0) vec4f { return vec4f(1); }`;

function createKit(recorder) {
  const {device} = recorder;
  const module = device.createShaderModule({code});
  const entries = [{binding: 0, visibility: GPUShaderStage.COMPUTE, buffer: {type: 'storage'}}];
  const groupLayout = device.createBindGroupLayout({entries});
  const layout = device.createPipelineLayout({bindGroupLayouts: [groupLayout]});
  const data = device.createBuffer({size: 256, usage: GPUBufferUsage.STORAGE | GPUBufferUsage.COPY_SRC});
  const group = device.createBindGroup({layout: groupLayout, entries: [{binding: 0, resource: {buffer: data}}]});
  const format = 'rgba8unorm';
  const view = device.createTexture({size: [8, 8], format, usage: GPUTextureUsage.RENDER_ATTACHMENT}).createView();
  const computeDescriptor = (label, stage) => ({label, layout, compute: {module, entryPoint: 'add', ...stage}});
  const renderDescriptor = (label) => ({
    label,
    layout: 'auto',
    vertex: {module},
    fragment: {module, targets: [{format}]},
  });
  const add = device.createComputePipeline(computeDescriptor('add'));

  const kit = {
    recorder,
    device,
    data,
    group,
    add,
    format,
    computeDescriptor,
    renderDescriptor,
    colorAttachments: [{view, loadOp: 'clear', storeOp: 'store'}],
    sleep: (ms) => new Promise((resolve) => setTimeout(resolve, ms)),
    /** A compute pass. `work` gets it with a pipeline set. */
    pass(encoder, label, work = (pass) => pass.dispatchWorkgroups(1)) {
      const pass = encoder.beginComputePass({label});
      pass.setPipeline(add);
      pass.setBindGroup(0, group);
      work(pass);
      pass.end();
    },
    /** A command buffer. Each step is the label of a pass, or a function of the encoder. */
    encode(...steps) {
      const encoder = device.createCommandEncoder();
      steps.forEach((step) => (typeof step === 'string' ? kit.pass(encoder, step) : step(encoder)));
      return encoder.finish();
    },
    submit: (...steps) => device.queue.submit([kit.encode(...steps)]),
    buffer(usage, words) {
      const buffer = device.createBuffer({size: 256, usage: usage | GPUBufferUsage.COPY_DST});
      device.queue.writeBuffer(buffer, 0, new Uint32Array(words));
      return buffer;
    },
    async read(source) {
      const buffer = kit.buffer(GPUBufferUsage.MAP_READ, []);
      kit.submit((encoder) => encoder.copyBufferToBuffer(source, 0, buffer, 0, 256));
      await buffer.mapAsync(GPUMapMode.READ);
      return buffer.getMappedRange().slice(0);
    },
    /** The message of the validation error that `work` causes, or null. */
    async refusal(work) {
      device.pushErrorScope('validation');
      await work();
      return (await device.popErrorScope())?.message ?? null;
    },
    thrown(work) {
      try {
        work();
        return null;
      } catch (error) {
        return `${error.name}: ${error.message}`;
      }
    },
  };
  return kit;
}

/** Gives what the scene returns, with its bytes as arrays, and all that WebGPU and the recorder said meanwhile. */
export async function runScene(scene, gpu, library, {hidesTimestamps = false} = {}) {
  const adapter = await gpu.requestAdapter();
  if (hidesTimestamps) {
    const features = new Set([...adapter.features].filter((feature) => feature !== 'timestamp-query'));
    const plain = adapter.requestDevice.bind(adapter);
    return runOn({features, info: adapter.info, requestDevice: plain});
  }
  return runOn(adapter);

  async function runOn(chosen) {
    const recorder = await library.createRecorder(chosen);
    const said = [];
    const {warn} = console;
    console.warn = (...words) => said.push(words.at(-1));
    recorder.device.onuncapturederror = (event) => said.push(event.error.message);
    try {
      const result = await scene({...createKit(recorder), gpu, library});
      await recorder.device.queue.onSubmittedWorkDone();
      const asArrays = (_, value) => (value instanceof Uint8Array ? [...value] : value);
      return {result: JSON.parse(JSON.stringify(result, asArrays)), said};
    } finally {
      console.warn = warn;
      recorder.device.destroy();
    }
  }
}
