// One instance of the WebAssembly module that is made of src/inspect, whose headers describe the exports.
import {CaptureError} from './types';
import type {CaptureFault, RowRef} from './types';

/** An address in the module's memory. 0 is NULL. */
export type Pointer = number;
/** A value that the C code built through the imports below. 0 means that memory ran out. */
type Handle = number;
type Ref = [key: bigint, device: number, isLibrary: boolean, isFlat: boolean];

interface Exports {
  memory: WebAssembly.Memory;
  _initialize(): void;
  allocate(bytes: number): Pointer;
  release(bytes: Pointer): void;
  input_check(bytes: Pointer, size: number): number;
  status_text(status: number): Handle;
  time_text(ns: number): Handle;
  share_text(ratio: number): Handle;
  bytes_text(bytes: number): Handle;
  count_text(count: number): Handle;

  study_create(bytes: Pointer, size: number): Pointer;
  study_create_for_frames(whole: Pointer, first: number, last: number): Pointer;
  study_create_for_times(whole: Pointer, startNs: number, endNs: number): Pointer;
  study_destroy(study: Pointer): void;
  study_step(study: Pointer, events: number): number;
  study_progress(study: Pointer): number;
  overview(study: Pointer): Handle;
  table(study: Pointer, isFlat: boolean, sort: Pointer, isReversed: boolean, filter: Pointer, limit: number): Handle;
  line(study: Pointer, ...row: Ref): Handle;
  comparison(before: Pointer, beforeName: Pointer, after: Pointer, afterName: Pointer): Handle;

  tracks_create(bytes: Pointer, size: number): Pointer;
  tracks_step(tracks: Pointer, events: number): number;
  tracks_progress(tracks: Pointer): number;
  tracks_set_device(tracks: Pointer, queue: number, device: number): number;
  tracks_layout(tracks: Pointer): Handle;
  tracks_list_frames(tracks: Pointer, lane: number, out: Pointer): void;
  tracks_slice(tracks: Pointer, lane: number, startNs: number, endNs: number, pixelNs: number): number;
  tracks_hit(tracks: Pointer, lane: number, timeNs: number, slackNs: number): number;
  tracks_neighbour(tracks: Pointer, id: number, along: number, down: number): number;
  tracks_item(tracks: Pointer, id: number): Handle;
  tracks_match(tracks: Pointer, ...filter: [...Ref, text: Pointer, queue: number, reasons: number, flags: number, frame: number]): Handle;
  tracks_next_match(tracks: Pointer, id: number, timeNs: number, isForward: boolean): number;
  tracks_histogram(tracks: Pointer, ...row: [...Ref, bins: number]): Handle;
}

/** Of gpulap_status. */
export const Status = {Ok: 0, End: 1, OutOfMemory: 3, NotACapture: 5, NewerFormat: 6} as const;

export const NO_INDEX = -1;
/** As the commands print them. */
const REAL_DIGITS = 12;

/** A failure of the C code. */
export class StatusError extends Error {
  constructor(readonly status: number, message: string) {
    super(message);
  }
}

/** Puts any failure as a sentence about that file. */
export function captureError(error: unknown, name: string): CaptureError {
  if (error instanceof CaptureError) {
    return error;
  }
  const faults: Record<number, [CaptureFault, string]> = {
    [Status.NotACapture]: ['not_a_capture', "Captures are the .gpulap files that 'gpulap record' writes."],
    [Status.NewerFormat]: ['newer_format', 'Open it with the version that recorded it.'],
    [Status.OutOfMemory]: [
      'too_large',
      "The inspector keeps every span, in at most 4 GB. Record a shorter window, or use 'gpulap report', which has no such limit.",
    ],
  };
  const [fault, advice] = (error instanceof StatusError && faults[error.status]) || ['unreadable', ''];
  const cause = error instanceof Error ? error.message.replace(/\.$/, '') : String(error);
  return new CaptureError(fault, `Cannot read '${name}': ${cause}. ${advice}`.trimEnd());
}

export function refArguments(row: RowRef | undefined): Ref {
  return [BigInt(`0x${row?.key ?? 0}`), row?.device ?? NO_INDEX, row?.view === 'library', row?.flat ?? false];
}

export class Module {
  exports!: Exports;
  private values: unknown[] = [undefined];
  private bytes = new Uint8Array();
  private readonly keys = new Map<Pointer, string>();
  private readonly decoder = new TextDecoder('utf-8', {ignoreBOM: true});

  static async create(code: WebAssembly.Module): Promise<Module> {
    const module = new Module();
    const instance = await WebAssembly.instantiate(code, {json: module.jsonImports()});
    module.exports = instance.exports as unknown as Exports;
    module.exports._initialize();
    return module;
  }

  /** It is replaced whenever the memory grows. */
  get buffer(): ArrayBuffer {
    return this.exports.memory.buffer;
  }

  error(status: number): StatusError {
    return new StatusError(status, this.value(this.exports.status_text(status)));
  }

  /** Of an export that gives 0 without memory. JavaScript gets addresses above 2 GB as negative numbers. */
  need(result: number): number {
    if (!result) {
      throw this.error(Status.OutOfMemory);
    }
    return result >>> 0;
  }

  allocate(bytes: number): Pointer {
    return this.need(bytes < 2 ** 32 ? this.exports.allocate(bytes) : 0);
  }

  /** What an export built. */
  value<T>(handle: Handle): T {
    const values = this.values;
    this.values = [undefined];
    return values[this.need(handle)] as T;
  }

  /** Lends a C string to `use`. */
  withString<T>(string: string, use: (string: Pointer) => T): T {
    const bytes = new TextEncoder().encode(`${string}\0`);
    const pointer = this.allocate(bytes.length);
    try {
      new Uint8Array(this.buffer).set(bytes, pointer);
      return use(pointer);
    } finally {
      this.exports.release(pointer);
    }
  }

  private string(pointer: Pointer): string {
    const bytes = this.allBytes();
    return this.decoder.decode(bytes.subarray(pointer >>> 0, bytes.indexOf(0, pointer >>> 0)));
  }

  /** A row has a hundred keys, which are ASCII and nearly always where they were the last time. */
  private key(pointer: Pointer): string {
    const bytes = this.allBytes();
    const known = this.keys.get(pointer) ?? '';
    let length = 0;
    while (bytes[pointer + length] === known.charCodeAt(length)) {
      length++;
    }
    if (length === known.length && bytes[pointer + length] === 0) {
      return known;
    }
    const key = this.string(pointer);
    this.keys.set(pointer, key);
    return key;
  }

  private allBytes(): Uint8Array {
    return this.bytes.length ? this.bytes : (this.bytes = new Uint8Array(this.buffer));
  }

  /** What src/json/javascript.h declares. */
  private jsonImports(): WebAssembly.ModuleImports {
    const keep = (value: unknown): Handle => this.values.push(value) - 1;
    const put = (container: Handle, key: string | number, value: Handle): number => {
      if (!container || !value) {
        return -1;
      }
      (this.values[container] as Record<string | number, unknown>)[key] = this.values[value];
      return 0;
    };
    return {
      null: () => keep(null),
      boolean: (value: number) => keep(value !== 0),
      integer: (value: bigint) => keep(Number(value)),
      real: (value: number) => keep(Number(value.toPrecision(REAL_DIGITS))),
      string: (value: Pointer) => keep(this.string(value)),
      array: () => keep([]),
      object: () => keep({}),
      append: (array: Handle, value: Handle) => put(array, array && (this.values[array] as unknown[]).length, value),
      set: (object: Handle, key: Pointer, value: Handle) => put(object, this.key(key), value),
    };
  }
}
