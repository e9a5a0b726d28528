// The engine. A capture is read twice at once: for the timeline on this thread, and for the report in a worker.
import wasm from 'inspector.wasm';

import {Module, captureError} from './module';
import {Remote} from './remote';
import {TracksTimeline, readTracks} from './timeline';
import type {Capture, Engine, Format, OpenOptions, Source} from './types';

export {embeddedSources} from './embedded';

function createFormat(module: Module): Format {
  const {exports} = module;
  const word = (build: (value: number) => number) => (value: number | null): string =>
    value === null ? '-' : `${value < 0 ? '-' : ''}${module.value<string>(build(Math.abs(value)))}`;
  return {
    time: word(exports.time_text),
    share: word(exports.share_text),
    bytes: word(exports.bytes_text),
    count: word(exports.count_text),
  };
}

async function open(code: WebAssembly.Module, remote: Remote, id: number, source: Source, options: OpenOptions): Promise<Capture> {
  const both = new AbortController();
  const abort = (): void => both.abort(options.signal?.reason);
  const fractions: [number, number] = [0, 0];
  const half = (index: 0 | 1): OpenOptions => ({
    signal: both.signal,
    onProgress(fraction) {
      fractions[index] = Math.max(fractions[index], fraction);
      options.onProgress?.((fractions[0] + fractions[1]) / 2);
    },
  });
  const close = (): void => void remote.call('close', [id]).catch(() => undefined);
  options.signal?.throwIfAborted();
  options.signal?.addEventListener('abort', abort);
  try {
    const [overview, tracks] = await Promise.all([
      remote.call('open', [id, source], half(0)),
      readTracks(code, source.data, half(1)),
    ]);
    both.signal.throwIfAborted();
    const timeline = new TracksTimeline(tracks, overview);
    options.onProgress?.(1);
    return {
      name: source.name,
      summary: overview.summary,
      timeline,
      table: (query, signal) => remote.call('table', [id, query], {signal}),
      line: (row, range) => remote.call('line', [id, row, range]),
      close,
    };
  } catch (error) {
    both.abort();
    close();
    options.signal?.throwIfAborted();
    throw captureError(error, source.name);
  } finally {
    options.signal?.removeEventListener('abort', abort);
  }
}

export async function createEngine(): Promise<Engine> {
  const code = await WebAssembly.compile(wasm);
  const remote = new Remote(code);
  const ids = new WeakMap<Capture, number>();
  let lastId = 0;
  return {
    format: createFormat(await Module.create(code)),
    async open(source, options = {}) {
      const id = ++lastId;
      const capture = await open(code, remote, id, source, options);
      ids.set(capture, id);
      return capture;
    },
    diff: (before, after) => remote.call('diff', [ids.get(before) ?? 0, ids.get(after) ?? 0]),
  };
}
