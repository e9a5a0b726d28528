// The Game of Life in compute passes, for a browser or Node. Each frame takes four steps, then counts the living.
import {createRecorder} from 'gpulap';

const side = 128;
const code = `
  override tile: u32 = 8;
  const side = ${side}u;
  @group(0) @binding(0) var<storage, read> cells: array<u32>;
  @group(0) @binding(1) var<storage, read_write> next: array<atomic<u32>>;

  @compute @workgroup_size(tile, tile) fn advance(@builtin(global_invocation_id) id: vec3u) {
    var around = 0u;
    for (var i = 0u; i < 9; i++) {
      around += cells[(id.y + side + i / 3 - 1) % side * side + (id.x + side + i % 3 - 1) % side];
    }
    let at = id.y * side + id.x;
    atomicStore(&next[at], u32(around == 3 || (around == 4 && cells[at] == 1)));
  }

  @compute @workgroup_size(64) fn count(@builtin(global_invocation_id) id: vec3u) {
    atomicAdd(&next[0], cells[id.x]);
  }`;

/**
 * @param {GPU} gpu
 * @param {(table: string) => void} show Gets each frame's live results.
 * @returns {Promise<Uint8Array>} The capture.
 */
export async function recordLife(gpu, show) {
  const recorder = await createRecorder(await gpu.requestAdapter());
  const {device} = recorder;

  const module = device.createShaderModule({code});
  const [advance, count] = ['advance', 'count'].map((entryPoint) =>
    device.createComputePipeline({label: entryPoint, layout: 'auto', compute: {module, entryPoint}}),
  );
  const usage = GPUBufferUsage.STORAGE | GPUBufferUsage.COPY_DST;
  const [even, odd, living] = [side * side, side * side, 1].map((words) =>
    device.createBuffer({size: 4 * words, usage}),
  );
  device.queue.writeBuffer(
    even,
    0,
    Uint32Array.from({length: side * side}, () => Math.random() + 0.3),
  );

  /**
   * @param {GPUCommandEncoder} encoder @param {string} label @param {GPUComputePipeline} pipeline
   * @param {GPUBuffer[]} buffers @param {[number, number?]} grid
   */
  function run(encoder, label, pipeline, buffers, grid) {
    const entries = buffers.map((buffer, binding) => ({binding, resource: {buffer}}));
    const pass = encoder.beginComputePass({label});
    pass.setPipeline(pipeline);
    pass.setBindGroup(0, device.createBindGroup({layout: pipeline.getBindGroupLayout(0), entries}));
    pass.dispatchWorkgroups(...grid);
    pass.end();
  }

  const session = recorder.start({frameLimit: 30, live: true, program: 'life'});
  const showFinished = () => {
    for (let frame; (frame = session.poll());) {
      show(frame.text);
    }
  };
  while (session.isRecording) {
    const encoder = device.createCommandEncoder();
    const simulate = recorder.beginScope('simulate', {items: 4 * side * side});
    for (let step = 0; step < 4; step++) {
      run(encoder, 'step', advance, step % 2 ? [odd, even] : [even, odd], [side / 8, side / 8]);
    }
    simulate.end();
    encoder.pushDebugGroup('statistics');
    encoder.clearBuffer(living);
    run(encoder, 'population', count, [even, living], [(side * side) / 64]);
    encoder.popDebugGroup();
    device.queue.submit([encoder.finish()]);
    recorder.frame();

    await device.queue.onSubmittedWorkDone();
    showFinished();
  }
  const bytes = await session.bytes;
  showFinished();
  device.destroy();
  return bytes;
}
