// The page's end of the worker.
import type {ArgumentsOf, Method, Reply, Request, ResultOf} from './messages';
import {StatusError} from './module';
import type {OpenOptions} from './types';

export class Remote {
  private readonly worker = new Worker(URL.createObjectURL(new Blob([WORKER_SOURCE], {type: 'text/javascript'})));
  private readonly waiting = new Map<number, (reply: Reply) => void>();
  private lastId = 0;
  private failure: string | null = null;

  constructor(code: WebAssembly.Module) {
    this.worker.onmessage = ({data}: MessageEvent<Reply>) => this.waiting.get(data.id)?.(data);
    this.worker.onerror = () => {
      const failure = (this.failure = "the browser stopped the inspector's worker");
      this.waiting.forEach((take, id) => take({id, failure, status: null}));
    };
    this.worker.postMessage(code);
  }

  /** An abort rejects it at once, with the signal's reason. */
  call<M extends Method>(method: M, given: ArgumentsOf<M>, {signal, onProgress}: OpenOptions = {}): Promise<ResultOf<M>> {
    const id = ++this.lastId;
    return new Promise((resolve, reject) => {
      signal?.throwIfAborted();
      if (this.failure) {
        throw new Error(this.failure);
      }
      const abort = (): void => {
        this.waiting.delete(id);
        this.send({abort: id});
        reject(signal?.reason);
      };
      signal?.addEventListener('abort', abort, {once: true});
      this.waiting.set(id, (reply) => {
        if ('progress' in reply) {
          onProgress?.(reply.progress);
          return;
        }
        this.waiting.delete(id);
        signal?.removeEventListener('abort', abort);
        if ('result' in reply) {
          resolve(reply.result as ResultOf<M>);
        } else {
          reject(reply.status === null ? new Error(reply.failure) : new StatusError(reply.status, reply.failure));
        }
      });
      this.send({id, method, arguments: given});
    });
  }

  private send(request: Request): void {
    this.worker.postMessage(request);
  }
}
