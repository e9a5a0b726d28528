// A capture's spans, in an instance of their own on the page's thread. All of its memory goes when the timeline does.
import {Module, NO_INDEX, refArguments} from './module';
import type {Pointer} from './module';
import {loadBytes, runSteps} from './reading';
import type {Overview} from './studies';
import type {
  FrameSeries, Histogram, Matches, OpenOptions, RowRef, Slices, Span, SpanFilter, SpanId, Timeline, Track,
} from './types';

interface Layout extends Pick<Timeline, 'start_ns' | 'end_ns' | 'tracks' | 'sites'> {
  columns: Record<Exclude<keyof Slices, 'length'>, Pointer>;
  capacity: number;
}

export interface Tracks {
  module: Module;
  pointer: Pointer;
}

const STEPS = {left: [-1, 0], right: [1, 0], up: [0, -1], down: [0, 1]} as const;

export async function readTracks(code: WebAssembly.Module, data: Blob, options: OpenOptions): Promise<Tracks> {
  const module = await Module.create(code);
  const {exports} = module;
  const bytes = await loadBytes(module, data, options.signal);
  const pointer = module.need(exports.tracks_create(bytes, data.size));
  const report = (): void => options.onProgress?.(exports.tracks_progress(pointer));
  await runSteps(module, (events) => exports.tracks_step(pointer, events), report, options.signal);
  exports.release(bytes);
  return {module, pointer};
}

export class TracksTimeline implements Timeline {
  readonly start_ns: number;
  readonly end_ns: number;
  readonly tracks: Track[];
  readonly sites: Timeline['sites'];
  readonly frames: FrameSeries[];
  private readonly module: Module;
  private readonly pointer: Pointer;
  private readonly layout: Layout;
  private columns: Slices;

  constructor({module, pointer}: Tracks, overview: Overview) {
    this.module = module;
    this.pointer = pointer;
    overview.queue_devices.forEach((device, queue) => module.need(module.exports.tracks_set_device(pointer, queue, device)));
    this.layout = module.value(module.exports.tracks_layout(pointer));
    this.start_ns = this.layout.start_ns;
    this.end_ns = this.layout.end_ns;
    this.tracks = this.layout.tracks;
    this.sites = this.layout.sites;
    this.frames = this.tracks
      .filter(({stream}) => overview.lead_streams[stream] === stream)
      .flatMap(({stream, lanes}) =>
        lanes.filter(({role}) => role === 'frames').map(({id, count}) => this.listFrames(stream, id, count)));
    this.columns = this.viewColumns();
  }

  slices(lane: number, startNs: number, endNs: number, pixelNs: number): Slices {
    // Growing the memory empties every view of it.
    if (!this.columns.start_ns.length) {
      this.columns = this.viewColumns();
    }
    this.columns.length = this.module.exports.tracks_slice(this.pointer, lane, startNs, endNs, pixelNs);
    return this.columns;
  }

  hit(lane: number, timeNs: number, slackNs: number): SpanId | null {
    return this.module.exports.tracks_hit(this.pointer, lane, timeNs, slackNs) || null;
  }

  span(id: SpanId): Span {
    const span = this.module.value<Span | null>(this.module.exports.tracks_item(this.pointer, id));
    if (!span) {
      throw new RangeError(`there is no span ${id}`);
    }
    return span;
  }

  neighbour(id: SpanId, direction: keyof typeof STEPS): SpanId | null {
    const [along, down] = STEPS[direction];
    return this.module.exports.tracks_neighbour(this.pointer, id, along, down) || null;
  }

  match(filter: SpanFilter | null): Matches {
    const {module} = this;
    const {row, text = '', queue = NO_INDEX, reasons = 0, flags = 0, frame = 0} = filter ?? {};
    return module.withString(text.trim(), (pattern) =>
      module.value(module.exports.tracks_match(this.pointer, ...refArguments(row), pattern, queue, reasons, flags, frame)));
  }

  nextMatch(from: {span: SpanId} | {time_ns: number}, direction: 1 | -1): SpanId | null {
    const [id, timeNs] = 'span' in from ? [from.span, 0] : [0, from.time_ns];
    return this.module.exports.tracks_next_match(this.pointer, id, timeNs, direction > 0) || null;
  }

  histogram(row: RowRef, bins: number): Histogram {
    return this.module.value(this.module.exports.tracks_histogram(this.pointer, ...refArguments(row), bins));
  }

  private listFrames(stream: number, lane: number, count: number): FrameSeries {
    const {module} = this;
    const out = module.allocate(3 * count * Float64Array.BYTES_PER_ELEMENT);
    module.exports.tracks_list_frames(this.pointer, lane, out);
    const all = new Float64Array(module.buffer, out, 3 * count);
    const series = {stream, frame: all.slice(0, count), start_ns: all.slice(count, 2 * count), end_ns: all.slice(2 * count)};
    module.exports.release(out);
    return series;
  }

  private viewColumns(): Slices {
    const {buffer} = this.module;
    const {columns, capacity} = this.layout;
    return {
      length: 0,
      start_ns: new Float64Array(buffer, columns.start_ns, capacity),
      end_ns: new Float64Array(buffer, columns.end_ns, capacity),
      submit_ns: new Float64Array(buffer, columns.submit_ns, capacity),
      span: new Uint32Array(buffer, columns.span, capacity),
      site: new Uint32Array(buffer, columns.site, capacity),
      count: new Uint32Array(buffer, columns.count, capacity),
      flags: new Uint32Array(buffer, columns.flags, capacity),
      fill: new Float32Array(buffer, columns.fill, capacity),
    };
  }
}
