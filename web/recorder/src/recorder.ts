// Wraps a device. It stays the object that WebGPU made, with some methods of its own in front of its prototype's.
import type {Amounts, Recorder, Scope, Session, SessionOptions} from './api.js';
import type {Commands} from './commands.js';
import type {Compiled} from './core.js';
import {hookBundleEncoder, hookEncoder, takeCommands, takePassCount, toArray} from './encoders.js';
import {lookForNewMethods} from './interpose.js';
import {checkScope, checkSessionOptions} from './options.js';
import {keepPipeline, keepShader, readStages} from './pipelines.js';
import {DeviceSession} from './session.js';

type Method = (...args: never[]) => unknown;

const noScope: Scope = {end: () => undefined};

/** `wrap` gets the method that was there, bound to the object. */
function override<T extends Record<K, Method>, K extends keyof T>(
  object: T,
  name: K,
  wrap: (plain: T[K]) => T[K],
): void {
  Object.defineProperty(object, name, {
    value: wrap(object[name].bind(object) as T[K]),
    writable: true,
    configurable: true,
  });
}

export class DeviceRecorder implements Recorder {
  readonly hasTimestamps: boolean;
  private latest: DeviceSession | undefined;
  private loss: GPUDeviceLostInfo | undefined;

  constructor(
    readonly device: GPUDevice,
    private readonly info: GPUAdapterInfo | undefined,
    private readonly core: Compiled,
  ) {
    this.hasTimestamps = device.features.has('timestamp-query');
    this.wrapPipelines();
    this.wrapCommands();
    void device.lost.then((loss) => {
      this.loss = loss;
      this.latest?.lose(loss);
    });
  }

  get session(): DeviceSession | undefined {
    return this.latest?.isRecording ? this.latest : undefined;
  }

  start(options: SessionOptions = {}): Session {
    checkSessionOptions(options);
    if (this.core instanceof Error) {
      throw this.core;
    }
    if (this.session) {
      throw new Error('gpulap: a session is recording this device already: stop it first');
    }
    lookForNewMethods();
    const session = (this.latest = new DeviceSession(this.device, this.info, this.core, {...options}));
    if (this.loss) {
      session.lose(this.loss);
    }
    return session;
  }

  frame(): void {
    this.session?.frame();
  }

  mark(name: string): void {
    checkScope(name);
    this.session?.mark(name);
  }

  beginScope(name: string, amounts?: Amounts): Scope {
    checkScope(name, amounts);
    return this.session?.beginScope(name, amounts) ?? noScope;
  }

  scope<T>(name: string, work: () => T, amounts?: Amounts): T {
    if (typeof work !== 'function') {
      throw new TypeError('gpulap: scope takes a name and a function; for one that you end yourself, use beginScope');
    }
    const scope = this.beginScope(name, amounts);
    let result;
    try {
      result = work();
      return result instanceof Promise ? (result.finally(scope.end) as T) : result;
    } finally {
      if (!(result instanceof Promise)) {
        scope.end();
      }
    }
  }

  private wrapPipelines(): void {
    const {device} = this;
    override(device, 'createShaderModule', (create) => (...args) => {
      const module = create(...args);
      keepShader(module, args[0]);
      return module;
    });
    override(
      device,
      'createComputePipeline',
      (create) =>
        (...args) =>
          keepPipeline(create(...args), readStages(args[0])),
    );
    override(
      device,
      'createRenderPipeline',
      (create) =>
        (...args) =>
          keepPipeline(create(...args), readStages(args[0])),
    );
    override(device, 'createComputePipelineAsync', (create) => (...args) => {
      const stages = readStages(args[0]);
      return create(...args).then((pipeline) => keepPipeline(pipeline, stages));
    });
    override(device, 'createRenderPipelineAsync', (create) => (...args) => {
      const stages = readStages(args[0]);
      return create(...args).then((pipeline) => keepPipeline(pipeline, stages));
    });
  }

  private wrapCommands(): void {
    const {device} = this;
    override(
      device,
      'createCommandEncoder',
      (create) =>
        (...args) =>
          hookEncoder(create(...args), this),
    );
    override(
      device,
      'createRenderBundleEncoder',
      (create) =>
        (...args) =>
          hookBundleEncoder(create(...args)),
    );
    override(device.queue, 'submit', (submit) => (...args) => {
      const {session} = this;
      const buffers = session && toArray(args[0]);
      if (!buffers) {
        return submit(...args);
      }
      const submitMs = performance.now();
      submit(buffers);
      const parts: Commands[] = [];
      for (const buffer of buffers) {
        const commands = takeCommands(buffer, session);
        const earlierPasses = takePassCount(buffer) - (commands?.passCount ?? 0);
        const earlier = earlierPasses > 0 && session.createCommands();
        if (earlier) {
          earlier.addEarlierPasses(earlierPasses);
          parts.push(earlier);
        }
        if (commands) {
          parts.push(commands);
        }
      }
      if (parts.length > 0) {
        session.submit(parts, submitMs);
      }
    });
  }
}
