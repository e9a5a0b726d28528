// The worker's entry point. Requests run one at a time and in order, so that none frees what another reads.
import type {Reply, Request} from './messages';
import {Module, StatusError} from './module';
import {Studies} from './studies';
import type {Progress} from './studies';

const running = new Map<number, AbortController>();
let studies: Promise<Studies>;
let queue = Promise.resolve();

function reply(message: Reply): void {
  postMessage(message);
}

async function serve({id, method, arguments: given}: Exclude<Request, {abort: number}>, signal: AbortSignal): Promise<void> {
  try {
    signal.throwIfAborted();
    const progress: Progress = {signal, report: (fraction) => reply({id, progress: fraction})};
    const owner = await studies;
    reply({id, result: await Reflect.apply(owner[method], owner, [progress, ...given])});
  } catch (error) {
    const failure = error instanceof Error ? error.message : String(error);
    reply({id, failure, status: error instanceof StatusError ? error.status : null});
  } finally {
    running.delete(id);
  }
}

onmessage = ({data}: MessageEvent<WebAssembly.Module | Request>) => {
  if (data instanceof WebAssembly.Module) {
    studies = Module.create(data).then((module) => new Studies(module));
    return;
  }
  const request = data as Request;
  if ('abort' in request) {
    running.get(request.abort)?.abort();
    return;
  }
  const controller = new AbortController();
  running.set(request.id, controller);
  queue = queue.then(() => serve(request, controller.signal));
};
