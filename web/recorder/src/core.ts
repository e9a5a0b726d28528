// The C core, as src/backends/javascript/bridge.h declares and describes it.
import moduleBytes from 'recorder.wasm';

/** An address in the module's memory. 0 is NULL. */
export type Pointer = number;
/** A C bool on its way out. */
type Truth = 0 | 1;

/** gpulap_kind */
export const Kind = {scope: 0, renderPass: 2, computePass: 3, dispatch: 5, draw: 6, cpu: 9} as const;
export type Kind = (typeof Kind)[keyof typeof Kind];

/** The values of gpulap_timing that TypeScript gives. */
export const Timing = {
  timed: 0,
  poolExhausted: 2,
  notRun: 4,
  appOwned: 8,
  deviceLost: 12,
  outOfMemory: 16,
  outsideWindow: 19,
} as const;

export interface Exports {
  memory: WebAssembly.Memory;
  _initialize(): void;
  allocate(sizeBytes: number): Pointer;
  release(memory: Pointer): void;

  ruleName(index: number): Pointer;
  setRule(index: number, text: Pointer): Pointer;
  start(program: Pointer, frameMark: Pointer, frameLimit: number, isLive: boolean, id: number, nowMs: number): Pointer;
  addDevice(
    name: Pointer,
    driver: Pointer,
    isSoftware: boolean,
    subgroupSize: number,
    maxInvocations: number,
    hasTimestamps: boolean,
    maxSlots: number,
  ): Pointer;
  isRecording(): Truth;
  currentFrame(): number;
  frame(nowMs: number): void;
  mark(site: Pointer, nowMs: number): void;
  note(id: Pointer, message: Pointer): void;
  pause(isPaused: boolean, nowMs: number): void;
  expireWindow(nowMs: number): Truth;
  pump(nowMs: number): Truth;
  save(nowMs: number): void;
  stop(): void;
  end(nowMs: number): void;

  site(kind: Kind, name: Pointer): Pointer;
  beginScope(site: Pointer, outer: Pointer, bytes: number, items: number, flops: number, nowMs: number): Pointer;
  endScope(scope: Pointer): void;
  createRecording(): Pointer;
  chooseTiming(nowMs: number): number;
  beginGroup(recording: Pointer, site: Pointer, scope: Pointer, bytes: number, items: number, flops: number): void;
  endGroup(recording: Pointer): void;
  takePair(recording: Pointer): number;
  beginPass(recording: Pointer, site: Pointer, scope: Pointer, timing: number): void;
  endPass(recording: Pointer, timing: number): void;
  beginLabel(recording: Pointer, site: Pointer): void;
  endLabel(recording: Pointer): void;
  marker(recording: Pointer, site: Pointer): void;
  dispatch(recording: Pointer, pipeline: Pointer, x: number, y: number, z: number): void;
  draws(recording: Pointer, pipeline: Pointer, count: number, vertices: number, instances: number): void;
  unseenWork(recording: Pointer, kind: Kind): void;
  discard(recording: Pointer): void;

  ticks(): Pointer;
  addPart(recording: Pointer): void;
  submit(submitMs: number): Pointer;
  land(flight: Pointer, timing: number, seenMs: number): void;
  resolutionNs(): number;

  parseShader(code: Pointer): Pointer;
  addConstant(key: Pointer, value: number): void;
  addStage(kind: Kind, shader: Pointer, entryPoint: Pointer): void;
  endPipeline(label: Pointer, moduleLabel: Pointer): Pointer;
  unknownPipeline(kind: Kind): Pointer;

  poll(): void;
  flagName(bit: number): Pointer;
  amountName(amount: number): Pointer;
}

/** The module's imports. None may throw. */
export type Host = Record<'write' | 'error' | 'tree' | 'node', (...values: number[]) => void>;

/** The module, or why there is none. A page that forbids WebAssembly still gets its device. */
export type Compiled = WebAssembly.Module | Error;

let compiled: Promise<Compiled> | undefined;

export function compileCore(): Promise<Compiled> {
  return (compiled ??= WebAssembly.compile(moduleBytes).catch(
    (cause) => new Error(`gpulap: cannot record without WebAssembly: ${cause}`, {cause}),
  ));
}

const encoder = new TextEncoder();
const decoder = new TextDecoder('utf-8', {ignoreBOM: true});
/** For each kind. A program may put a counter in its labels. */
const maxCachedSites = 16_384;

/** One instance of the module, for one session. */
export class Core {
  readonly c: Exports;
  private readonly sites: Map<string, Pointer>[] = [];

  constructor(module: WebAssembly.Module, host: Host) {
    this.c = new WebAssembly.Instance(module, {host}).exports as unknown as Exports;
    this.c._initialize();
  }

  /** Valid until the next call into the module, which may grow its memory. */
  view(at: Pointer, sizeBytes?: number): Uint8Array<ArrayBuffer> {
    return new Uint8Array(this.c.memory.buffer, at >>> 0, sizeBytes);
  }

  read(text: Pointer): string {
    const bytes = this.view(text);
    return text ? decoder.decode(bytes.subarray(0, bytes.indexOf(0))) : '';
  }

  /** What a function gives for 0, 1 and so on, up to NULL. */
  readList(item: (index: number) => Pointer): string[] {
    const list: string[] = [];
    for (let text; (text = item(list.length));) {
      list.push(this.read(text));
    }
    return list;
  }

  /** Lets `use` turn strings into C strings, which last for the call. Without memory they are NULL. */
  withText<T>(use: (text: (value: string) => Pointer) => T): T {
    const lent: Pointer[] = [];
    const result = use((value) => {
      const bytes = encoder.encode(`${value}\0`);
      const at = this.c.allocate(bytes.length);
      if (at) {
        this.view(at).set(bytes);
        lent.push(at);
      }
      return at;
    });
    lent.forEach((at) => this.c.release(at));
    return result;
  }

  site(kind: Kind, name: string): Pointer {
    const known = (this.sites[kind] ??= new Map());
    let site = known.get(name);
    if (!site) {
      if (known.size === maxCachedSites) {
        known.clear();
      }
      site = this.withText((text) => this.c.site(kind, text(name)));
      known.set(name, site);
    }
    return site;
  }

  note(id: string, message: string): void {
    this.withText((text) => this.c.note(text(id), text(message)));
  }
}
