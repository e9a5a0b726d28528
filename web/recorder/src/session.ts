// A session's life: it records, then waits for the work in flight, then ends.
import type {Amounts, Frame, Scope, Session, SessionOptions} from './api.js';
import {Commands, type Context} from './commands.js';
import {Core, Kind, type Pointer} from './core.js';
import {FrameReader} from './live.js';
import {setWindow} from './options.js';
import {PipelineSites} from './pipelines.js';
import {Readback} from './readback.js';
import {Scopes} from './scopes.js';
import {Unsubmitted} from './unsubmitted.js';

type Bytes = Uint8Array<ArrayBuffer>;
type Timer = ReturnType<typeof setTimeout>;

/** Between a round trip's end and the start of the next. The short one is for live results, and for scarce slots. */
const pumpIntervalMs = {short: 16, long: 100};
const firstFrameMs = 5000;
const maxWarnings = 8;

function defaultProgram(): string {
  const {process, location} = globalThis as {process?: {argv?: string[]}; location?: Location};
  return (location?.pathname ?? process?.argv?.[1])?.split(/[/\\]/).at(-1) || 'JavaScript';
}

export class DeviceSession implements Session, Context {
  isRecording = true;
  readonly bytes: Promise<Bytes>;
  readonly core: Core;
  readonly pipelines: PipelineSites;
  readonly scopes: Scopes;
  readonly readback: Readback;

  private readonly unsubmitted: Unsubmitted;
  private readonly frames: FrameReader;
  private readonly hasDelay: boolean;
  private readonly chunks: Bytes[] = [];
  private deliver: (bytes: Bytes) => void = () => undefined;
  private pumpTimer: Timer | undefined;
  /** What that was set to, while it runs. */
  private timerMs = Infinity;
  private drainTimer: Timer | undefined;
  private isReading = false;
  private hasEnded = false;
  private hadUnsubmitted = false;
  private hasWorkInFrame = false;
  /** When a frame limit will have waited too long for the first frame. */
  private frameDueMs: number | undefined;
  private warnings = 0;

  constructor(
    device: GPUDevice,
    info: GPUAdapterInfo | undefined,
    module: WebAssembly.Module,
    private readonly options: SessionOptions,
  ) {
    const core = (this.core = new Core(module, {
      write: (at, size) => options.keepsCapture === false || this.chunks.push(core.view(at, size).slice()),
      error: (message) => this.report(core.read(message)),
      tree: (...values) => this.frames.tree(...values),
      node: (...values) => this.frames.node(...values),
    }));
    const {maxSlots = 65_536, window = {}} = options;
    setWindow(core, window);
    this.hasDelay = window.delay !== undefined;
    const problem = this.open(device, info, maxSlots);
    if (problem) {
      throw new TypeError(`gpulap: cannot start a session: ${core.read(problem)}`);
    }
    this.pipelines = new PipelineSites(core);
    this.scopes = new Scopes(core);
    this.readback = new Readback(device, core, Math.floor(maxSlots / 2), (message) => this.report(message));
    this.unsubmitted = new Unsubmitted(core);
    this.frames = new FrameReader(core);
    this.bytes = new Promise((resolve) => (this.deliver = resolve));
    if (options.animationFrames) {
      // A session that starts inside an animation frame has the rest of that as its first.
      queueMicrotask(() => this.followAnimation());
    }
  }

  // For the program

  get resolutionNs(): number | null {
    return this.core.c.resolutionNs() || null;
  }

  stop(): Promise<Bytes> {
    if (this.isRecording) {
      this.isRecording = false;
      this.hadUnsubmitted = this.unsubmitted.discard();
      this.core.c.stop();
      this.drainTimer = setTimeout(() => this.end(), this.options.drainMs ?? 10_000);
      this.pump();
    }
    return this.bytes;
  }

  pause(): void {
    this.act((nowMs) => this.core.c.pause(true, nowMs));
  }

  resume(): void {
    this.act((nowMs) => this.core.c.pause(false, nowMs));
  }

  save(): Bytes {
    if (!this.hasEnded) {
      this.core.c.save(performance.now());
    }
    const bytes = new Uint8Array(this.chunks.reduce((size, chunk) => size + chunk.length, 0));
    this.chunks.reduce((at, chunk) => (bytes.set(chunk, at), at + chunk.length), 0);
    return bytes;
  }

  poll(): Frame | undefined {
    if (!this.options.live) {
      throw new TypeError('gpulap: only a session started with `live: true` can be polled');
    }
    return this.frames.poll();
  }

  // For the recorder

  frame(): void {
    if (!this.options.animationFrames) {
      this.endFrame();
    }
  }

  mark(name: string): void {
    this.act((nowMs) => this.core.c.mark(this.core.site(Kind.cpu, name), nowMs));
  }

  beginScope(name: string, amounts: Amounts | undefined): Scope {
    const scope = this.scopes.begin(name, amounts);
    return {end: () => this.act(() => this.scopes.end(scope))};
  }

  createCommands(): Commands | undefined {
    const {c} = this.core;
    const recording = c.createRecording();
    if (!recording) {
      return undefined;
    }
    // The clock is slow to read in a browser, and only a delay needs it.
    const commands = new Commands(this, recording, c.chooseTiming(this.hasDelay ? performance.now() : 0));
    this.unsubmitted.add(commands);
    this.schedulePump();
    return commands;
  }

  submit(parts: Commands[], submitMs: number): void {
    const {c} = this.core;
    for (const part of parts) {
      this.unsubmitted.remove(part);
      c.addPart(part.recording);
    }
    const flight = c.submit(submitMs);
    if (flight) {
      this.readback.addFlight(flight, parts);
    }
    this.hasWorkInFrame = true;
    this.frameDueMs ??= this.options.frameLimit ? submitMs + firstFrameMs : Infinity;
    this.settle();
  }

  lose({reason, message}: GPUDeviceLostInfo): void {
    if (!this.hasEnded && reason !== 'destroyed') {
      this.core.note(
        'device_loss_reason',
        `The WebGPU device was lost, which ended the session: ${message || 'no reason given'}`,
      );
    }
    void this.stop();
  }

  /** Returns what is wrong, or NULL. */
  private open(device: GPUDevice, info: GPUAdapterInfo | undefined, maxSlots: number): Pointer {
    const {c} = this.core;
    const {program = defaultProgram(), frameMark = '', frameLimit = 0, live = false} = this.options;
    const id = Math.ceil(Math.random() * Number.MAX_SAFE_INTEGER);
    // Browsers keep all but the vendor and the architecture to themselves.
    const name = info?.device || `${info?.vendor ?? ''} ${info?.architecture ?? ''}`.trim() || 'WebGPU device';
    return this.core.withText(
      (text) =>
        c.start(text(program), text(frameMark), frameLimit, live, id, performance.now()) ||
        c.addDevice(
          text(name),
          text(info?.description ?? ''),
          info?.isFallbackAdapter ?? false,
          info?.subgroupMinSize ?? 0,
          device.limits.maxComputeInvocationsPerWorkgroup,
          device.features.has('timestamp-query'),
          maxSlots,
        ),
    );
  }

  private act(action: (nowMs: number) => void): void {
    if (this.isRecording) {
      action(performance.now());
      this.settle();
    }
  }

  /** After anything that may have reached a limit, or left work for the pump. */
  private settle(): void {
    if (this.core.c.isRecording()) {
      this.schedulePump();
    } else {
      void this.stop();
    }
  }

  private endFrame(): void {
    this.hasWorkInFrame = false;
    this.act((nowMs) => {
      this.scopes.dropOverdue();
      this.core.c.frame(nowMs);
    });
  }

  /** It keeps its place among the program's callbacks, so one round of those lies between two of its calls. */
  private followAnimation(): void {
    if (this.hasWorkInFrame) {
      this.endFrame();
    }
    if (this.isRecording) {
      requestAnimationFrame(() => this.followAnimation());
    }
  }

  private schedulePump(): void {
    const intervalMs = this.options.live || this.readback.isCrowded ? pumpIntervalMs.short : pumpIntervalMs.long;
    if (!this.isReading && intervalMs < this.timerMs) {
      clearTimeout(this.pumpTimer);
      this.timerMs = intervalMs;
      this.pumpTimer = setTimeout(() => this.pump(), intervalMs);
      // A Node program that is done must not wait for this: Dawn may be gone by then, and a call into it crashes.
      (this.pumpTimer as {unref?(): void}).unref?.();
    }
  }

  private pump(): void {
    clearTimeout(this.pumpTimer);
    this.timerMs = Infinity;
    if (this.isReading) {
      return;
    }
    if (!this.readback.hasWork) {
      this.takeResults();
      return;
    }
    this.isReading = true;
    void this.readback.read().then(() => {
      this.isReading = false;
      this.takeResults();
    });
  }

  private takeResults(): void {
    if (this.hasEnded) {
      return;
    }
    const nowMs = performance.now();
    const isBusy = this.core.c.pump(nowMs);
    if (this.isRecording) {
      this.unsubmitted.watch();
      this.expectFrame(nowMs);
      const isRunningOut = this.core.c.expireWindow(nowMs);
      if (isBusy || isRunningOut || !this.core.c.isRecording()) {
        this.settle();
      }
    } else if (this.readback.hasWork) {
      this.pump();
    } else {
      this.end();
    }
  }

  private expectFrame(nowMs: number): void {
    if (nowMs > (this.frameDueMs ?? Infinity) && this.core.c.currentFrame() === 1) {
      this.frameDueMs = Infinity;
      this.report('frameLimit waits for frames, and none has ended: call frame(), or set animationFrames or frameMark');
    }
  }

  private end(): void {
    this.hasEnded = true;
    clearTimeout(this.drainTimer);
    this.core.c.end(performance.now());
    this.readback.close(this.hadUnsubmitted);
    this.deliver(this.save());
  }

  /** Later, since the core may be at work, and the program is in the middle of a WebGPU call. */
  private report(message: string): void {
    const {onError} = this.options;
    if (onError) {
      queueMicrotask(() => onError(new Error(`gpulap: ${message}`)));
    } else if (this.warnings++ < maxWarnings) {
      console.warn('gpulap: %s', message);
    }
  }
}
