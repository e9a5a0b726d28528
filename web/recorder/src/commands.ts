// What a session knows of one command encoder, from its first pass or group to its submit.
import type {Bundle} from './bundles.js';
import {type Core, type Exports, Kind, type Pointer, Timing} from './core.js';
import type {Pipeline, PipelineSites} from './pipelines.js';
import type {Readback, TimestampWrites} from './readback.js';
import {type OpenScope, type Scopes, takeAmounts} from './scopes.js';

export type PassKind = typeof Kind.computePass | typeof Kind.renderPass;

/** The parts of a session that encoders use. */
export interface Context {
  /** Once this is false, no recording may be touched. */
  readonly isRecording: boolean;
  readonly core: Core;
  readonly pipelines: PipelineSites;
  readonly scopes: Scopes;
  readonly readback: Readback;
}

/** A debug group that is open on the encoder. */
interface Group {
  /** The user's scopes after this one began inside it. */
  readonly scopeSerial: number;
  /** Those of them that are open in the recording. */
  readonly scopes: OpenScope[];
}

export class Commands {
  readonly pairs: number[] = [];
  isSubmitted = false;
  passCount = 0;
  /** The open pass, which alone may add work. */
  pass: object | undefined;

  private readonly c: Exports;
  private readonly groups: Group[] = [];

  private passKind: PassKind = Kind.computePass;
  private passTiming: number = Timing.timed;
  private passLabels = 0;
  private pipeline: Pointer = 0;
  /** The latest draws, which the core gets as one. */
  private draws = 0;
  private vertices = 0;
  private instances = 0;

  constructor(
    readonly context: Context,
    readonly recording: Pointer,
    /** For its passes. Timestamps cannot be left out at submit, so a window or a budget decides at its start. */
    private readonly timing: number,
  ) {
    this.c = context.core.c;
  }

  // On the encoder

  pushGroup(label: string): void {
    this.leavePass();
    this.c.beginGroup(this.recording, this.context.core.site(Kind.scope, label), this.enterScopes(), 0, 0, 0);
    this.groups.push({scopeSerial: this.context.scopes.serial, scopes: []});
  }

  /** Does nothing for a group that began before the session. */
  popGroup(): void {
    this.leavePass();
    const group = this.groups.pop();
    for (let open = group ? group.scopes.length + 1 : 0; open > 0; open--) {
      this.c.endGroup(this.recording);
    }
  }

  marker(label: string): void {
    this.flushDraws();
    this.c.marker(this.recording, this.context.core.site(Kind.scope, label));
  }

  /** What the next pass is to write, if anything. The object is reused. */
  preparePass(hasOwnWrites: boolean): TimestampWrites | undefined {
    this.leavePass();
    const {readback} = this.context;
    this.passTiming = hasOwnWrites ? Timing.appOwned : this.timing || readback.failure;
    if (this.passTiming !== Timing.timed) {
      return undefined;
    }
    const pair = this.c.takePair(this.recording);
    if (pair < 0) {
      this.passTiming = -pair;
      return undefined;
    }
    this.pairs.push(pair);
    return readback.writesOf(pair);
  }

  beginPass(pass: object, kind: PassKind, label: string): void {
    this.c.beginPass(this.recording, this.context.core.site(kind, label), this.enterScopes(), this.passTiming);
    this.passCount++;
    this.pass = pass;
    this.passKind = kind;
    this.pipeline = 0;
  }

  /** Of these, only the number is known. */
  addEarlierPasses(count: number): void {
    const site = this.context.core.site(Kind.scope, '(encoded before the session)');
    for (let pass = 0; pass < count; pass++) {
      this.c.beginPass(this.recording, site, 0, Timing.outsideWindow);
      this.c.unseenWork(this.recording, Kind.scope);
      this.c.endPass(this.recording, Timing.outsideWindow);
    }
  }

  finish(encoder: GPUCommandEncoder): void {
    // With a pass open, the encoder is invalid. A command of ours would change the error that the program gets.
    if (!this.pass && this.pairs.length > 0) {
      this.context.readback.addWitness(encoder, this.pairs);
    }
    this.leavePass();
    while (this.groups.length > 0) {
      this.popGroup();
    }
  }

  // In the pass

  setPipeline(pipeline: Pipeline | undefined): Pointer {
    this.flushDraws();
    const kind = this.passKind === Kind.computePass ? Kind.dispatch : Kind.draw;
    return (this.pipeline = this.context.pipelines.find(pipeline, kind));
  }

  /** A negative `x` is an indirect one. */
  dispatch(x: number, y: number, z: number): void {
    this.c.dispatch(this.recording, this.pipeline || this.setPipeline(undefined), x, y, z);
  }

  /** An indirect one has -Infinity `vertices`. */
  draw(vertices: number, instances: number): void {
    this.draws++;
    this.vertices += vertices;
    this.instances += instances;
  }

  executeBundle(bundle: Bundle | undefined): void {
    this.flushDraws();
    if (!bundle || bundle.hasUnseenWork) {
      this.addUnseenWork();
    }
    bundle?.draws.forEach(({count, vertices, instances}, pipeline) => {
      this.c.draws(this.recording, this.setPipeline(pipeline), count, vertices, instances);
    });
    this.pipeline = 0;
  }

  pushLabel(label: string): void {
    this.flushDraws();
    this.passLabels++;
    this.c.beginLabel(this.recording, this.context.core.site(Kind.scope, label));
  }

  popLabel(): void {
    this.flushDraws();
    if (this.passLabels > 0) {
      this.passLabels--;
      this.c.endLabel(this.recording);
    }
  }

  /** In the open pass, or else in the open groups. It may also have set a pipeline. */
  addUnseenWork(): void {
    this.flushDraws();
    this.pipeline = 0;
    this.c.unseenWork(this.recording, this.pass ? this.passKind : Kind.scope);
  }

  endPass(): void {
    this.flushDraws();
    while (this.passLabels > 0) {
      this.popLabel();
    }
    this.c.endPass(this.recording, this.passTiming);
    this.pass = undefined;
  }

  private flushDraws(): void {
    if (this.draws > 0) {
      const pipeline = this.pipeline || this.context.pipelines.find(undefined, Kind.draw);
      this.c.draws(this.recording, pipeline, this.draws, this.vertices, this.instances);
      this.draws = this.vertices = this.instances = 0;
    }
  }

  /** For a call that WebGPU allows only after the pass: its end went unseen, and so may its work have. */
  private leavePass(): void {
    if (this.pass) {
      this.addUnseenWork();
      this.endPass();
    }
  }

  /**
   * Returns the parent of a span that begins now. A parent would take it out of its debug group, so a scope that began
   * inside a group goes into this recording instead.
   */
  private enterScopes(): Pointer {
    const {scopes} = this.context;
    if (this.groups.length === 0) {
      return scopes.parent();
    }
    const group = this.groups.at(-1) as Group;
    while (group.scopes.some((scope) => !scope.isOpen)) {
      group.scopes.pop();
      this.c.endGroup(this.recording);
    }
    for (const scope of scopes.open) {
      if (scope.serial > (group.scopes.at(-1)?.serial ?? group.scopeSerial)) {
        this.c.beginGroup(this.recording, scope.site, 0, ...takeAmounts(scope));
        group.scopes.push(scope);
      }
    }
    return 0;
  }
}
