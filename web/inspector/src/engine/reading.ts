// Long work on a module, cut into pieces so that its thread stays responsive.
import {Status} from './module';
import type {Module, Pointer} from './module';

const STEP_EVENTS = 16384;
/** Short, because a worker needs several turns of the page's thread to start. */
const PIECE_MS = 8;
const PROGRESS_MS = 100;
const PIECE_BYTES = 64 * 2 ** 20;
const HEADER_BYTES = 4096;

/** Unlike a timer, a message is neither delayed nor throttled in a hidden tab. */
function nextTask(): Promise<void> {
  const {port1, port2} = new MessageChannel();
  return new Promise((resolve) => {
    port1.onmessage = () => {
      port1.close();
      resolve();
    };
    port2.postMessage(null);
  });
}

async function copyIn(module: Module, data: Blob, signal?: AbortSignal): Promise<Pointer> {
  const pointer = module.allocate(data.size);
  try {
    for (let at = 0; at < data.size; at += PIECE_BYTES) {
      const piece = await data.slice(at, at + PIECE_BYTES).arrayBuffer();
      signal?.throwIfAborted();
      new Uint8Array(module.buffer, pointer + at).set(new Uint8Array(piece));
    }
    return pointer;
  } catch (error) {
    module.exports.release(pointer);
    throw error;
  }
}

/** Copies a capture into the module. A file of another kind is refused by its first bytes, however large it is. */
export async function loadBytes(module: Module, data: Blob, signal?: AbortSignal): Promise<Pointer> {
  const header = data.slice(0, HEADER_BYTES);
  const pointer = await copyIn(module, header, signal);
  const status = module.exports.input_check(pointer, header.size);
  module.exports.release(pointer);
  if (status !== Status.Ok) {
    throw module.error(status);
  }
  return copyIn(module, data, signal);
}

/** Calls `step` until it gives the end. */
export async function runSteps(
  module: Module,
  step: (events: number) => number,
  onProgress: () => void,
  signal?: AbortSignal,
): Promise<void> {
  let reportAt = performance.now() + PROGRESS_MS;
  for (let pauseAt = performance.now() + PIECE_MS; ; ) {
    const status = step(STEP_EVENTS);
    if (status === Status.End) {
      return;
    }
    if (status !== Status.Ok) {
      throw module.error(status);
    }
    if (performance.now() >= reportAt) {
      onProgress();
      reportAt = performance.now() + PROGRESS_MS;
    }
    if (performance.now() >= pauseAt) {
      await nextTask();
      signal?.throwIfAborted();
      pauseAt = performance.now() + PIECE_MS;
    }
  }
}
