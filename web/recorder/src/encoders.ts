// The hooks on encoders, passes and bundles. Each makes the program's call as it was made, and takes note afterwards,
// so that a call that throws is not counted.
import {Bundle} from './bundles.js';
import type {Commands, Context, PassKind} from './commands.js';
import {Kind} from './core.js';
import {interposer} from './interpose.js';
import type {Pipeline} from './pipelines.js';

export interface SessionSource {
  readonly session: (Context & {createCommands(): Commands | undefined}) | undefined;
}

// Properties, since a WeakMap costs several times as much for objects this short-lived.
const state = Symbol('gpulap');
const source = Symbol('gpulap recorder');
/** The passes of an encoder or command buffer, whether or not a session saw them. */
const passCount = Symbol('gpulap passes');

type Holder = {[state]?: Commands};
type Encoder = GPUCommandEncoder & Holder & {[source]: SessionSource; [passCount]: number};
type CommandBuffer = GPUCommandBuffer & Holder & {[passCount]?: number};
type BundleHolder = {[state]?: Bundle};
type DrawSink = Pick<Bundle, 'setPipeline' | 'draw'>;

const bindingMethods = ['setBindGroup', 'setImmediates', 'setResourceTable', 'writeTimestamp'];
const drawStateMethods = [...bindingMethods, 'setVertexBuffer', 'setIndexBuffer'];

const orOne = (count: number | undefined): number => (count === undefined ? 1 : count >>> 0);

/** An iterator can be read only once. Undefined for what WebGPU will refuse. */
export function toArray<T>(items: Iterable<T> | undefined): T[] | undefined {
  if (Array.isArray(items)) {
    return items;
  }
  return typeof items === 'object' && typeof items?.[Symbol.iterator] === 'function' ? [...items] : undefined;
}

// Draws, in passes and bundles alike

function drawHooks<T>(sinkOf: (object: T) => DrawSink | undefined): object & ThisType<T> {
  function draw(object: T, count: number, instanceCount: number | undefined): void {
    const instances = orOne(instanceCount);
    sinkOf(object)?.draw((count >>> 0) * instances, instances);
  }
  return {
    setPipeline(...args: [Pipeline]) {
      super.setPipeline(...args);
      sinkOf(this)?.setPipeline(args[0]);
    },
    draw(...args: [number, number?]) {
      super.draw(...args);
      draw(this, args[0], args[1]);
    },
    drawIndexed(...args: [number, number?]) {
      super.drawIndexed(...args);
      draw(this, args[0], args[1]);
    },
    drawIndirect(...args: unknown[]) {
      super.drawIndirect(...args);
      sinkOf(this)?.draw(-Infinity, 0);
    },
    drawIndexedIndirect(...args: unknown[]) {
      super.drawIndexedIndirect(...args);
      sinkOf(this)?.draw(-Infinity, 0);
    },
  };
}

// Bundles

const hookBundle = interposer<GPURenderBundleEncoder & BundleHolder>({
  hooks: () => [
    drawHooks<BundleHolder>((encoder) => encoder[state]),
    {
      finish(...args: unknown[]) {
        const bundle = super.finish(...args) as BundleHolder;
        bundle[state] = this[state];
        // What comes now is an error, and no part of the bundle.
        this[state] = undefined;
        return bundle;
      },
    },
  ],
  harmless: [...drawStateMethods, 'pushDebugGroup', 'popDebugGroup', 'insertDebugMarker'],
  onUnknown: (encoder) => encoder[state]?.addUnseenWork(),
});

export function hookBundleEncoder(encoder: GPURenderBundleEncoder & BundleHolder): GPURenderBundleEncoder {
  encoder[state] = new Bundle();
  return hookBundle(encoder);
}

// Passes, which are hooked only while a session records

function inPass(pass: Holder): Commands | undefined {
  const commands = pass[state];
  return commands?.pass === pass && commands.context.isRecording ? commands : undefined;
}

function passHooks(): object & ThisType<Holder> {
  return {
    pushDebugGroup(...args: [string]) {
      super.pushDebugGroup(...args);
      inPass(this)?.pushLabel(`${args[0]}`);
    },
    popDebugGroup(...args: []) {
      super.popDebugGroup(...args);
      inPass(this)?.popLabel();
    },
    insertDebugMarker(...args: [string]) {
      super.insertDebugMarker(...args);
      inPass(this)?.marker(`${args[0]}`);
    },
    end(...args: []) {
      super.end(...args);
      inPass(this)?.endPass();
      // In Node, a dead pass keeps what it points to until a full collection.
      this[state] = undefined;
    },
  };
}

const hookComputePass = interposer<Holder>({
  hooks: () => [
    passHooks(),
    {
      setPipeline(...args: [Pipeline]) {
        super.setPipeline(...args);
        inPass(this)?.setPipeline(args[0]);
      },
      dispatchWorkgroups(...args: [number, number?, number?]) {
        super.dispatchWorkgroups(...args);
        inPass(this)?.dispatch(args[0] >>> 0, orOne(args[1]), orOne(args[2]));
      },
      dispatchWorkgroupsIndirect(...args: unknown[]) {
        super.dispatchWorkgroupsIndirect(...args);
        inPass(this)?.dispatch(-1, 0, 0);
      },
    },
  ],
  harmless: bindingMethods,
  onUnknown: (pass) => inPass(pass)?.addUnseenWork(),
});

const hookRenderPass = interposer<Holder>({
  hooks: () => [
    passHooks(),
    drawHooks(inPass),
    {
      executeBundles(...args: [Iterable<BundleHolder>]) {
        const bundles = toArray(args[0]);
        super.executeBundles(...(bundles ? [bundles] : args));
        bundles?.forEach((bundle) => inPass(this)?.executeBundle(bundle[state]));
      },
    },
  ],
  harmless: [
    ...drawStateMethods,
    ...['setViewport', 'setScissorRect', 'setBlendConstant', 'setStencilReference'],
    ...['beginOcclusionQuery', 'endOcclusionQuery'],
  ],
  onUnknown: (pass) => inPass(pass)?.addUnseenWork(),
});

// Command encoders

/** What the recording session has of the encoder or command buffer, if anything. */
function current(holder: Holder): Commands | undefined {
  const commands = holder[state];
  return commands?.context.isRecording ? commands : undefined;
}

function adopt(encoder: Encoder): Commands | undefined {
  return current(encoder) ?? (encoder[state] = encoder[source].session?.createCommands());
}

/** Adds the members that extensions have. A spread would cost as much as the rest of the pass. */
function complete(copy: Record<string, unknown>, descriptor: object): object {
  for (const key in descriptor) {
    if (!(key in copy)) {
      copy[key] = descriptor[key as keyof object];
    }
  }
  return copy;
}

function countPass(encoder: Encoder, pass: Holder): Holder {
  encoder[passCount]++;
  return pass;
}

function keepPass(encoder: Encoder, commands: Commands, pass: Holder, kind: PassKind, label = ''): Holder {
  countPass(encoder, pass)[state] = commands;
  commands.beginPass(pass, kind, `${label}` || encoder.label);
  return kind === Kind.computePass ? hookComputePass(pass) : hookRenderPass(pass);
}

// A pass opens from a copy of its descriptor. The standard members are named, since they may be inherited. If
// WebGPU throws the descriptor out, an empty pass writes the slots, since all that were taken will be resolved.
const hookCommandEncoder = interposer<Encoder>({
  hooks: () => [
    {
      beginComputePass(...args: [GPUComputePassDescriptor?]) {
        const descriptor = args[0] ?? {};
        const commands = typeof descriptor === 'object' && adopt(this);
        if (!commands) {
          return countPass(this, super.beginComputePass(...args));
        }
        const {label} = descriptor;
        const timestampWrites = commands.preparePass(descriptor.timestampWrites !== undefined);
        try {
          const pass = super.beginComputePass(
            timestampWrites ? complete({label, timestampWrites}, descriptor) : descriptor,
          );
          return keepPass(this, commands, pass, Kind.computePass, label);
        } catch (error) {
          if (timestampWrites) {
            super.beginComputePass({timestampWrites}).end();
          }
          throw error;
        }
      },
      beginRenderPass(...args: [GPURenderPassDescriptor]) {
        const [descriptor] = args;
        const commands = typeof descriptor === 'object' && descriptor !== null && adopt(this);
        if (!commands) {
          return countPass(this, super.beginRenderPass(...args));
        }
        const {label, colorAttachments, depthStencilAttachment, occlusionQuerySet, maxDrawCount} = descriptor;
        const timestampWrites = commands.preparePass(descriptor.timestampWrites !== undefined);
        try {
          const pass = super.beginRenderPass(
            timestampWrites
              ? complete(
                  {label, colorAttachments, depthStencilAttachment, occlusionQuerySet, maxDrawCount, timestampWrites},
                  descriptor,
                )
              : descriptor,
          );
          return keepPass(this, commands, pass, Kind.renderPass, label);
        } catch (error) {
          if (timestampWrites) {
            super.beginComputePass({timestampWrites}).end();
          }
          throw error;
        }
      },
      pushDebugGroup(...args: [string]) {
        super.pushDebugGroup(...args);
        adopt(this)?.pushGroup(`${args[0]}`);
      },
      popDebugGroup(...args: []) {
        super.popDebugGroup(...args);
        current(this)?.popGroup();
      },
      insertDebugMarker(...args: [string]) {
        super.insertDebugMarker(...args);
        adopt(this)?.marker(`${args[0]}`);
      },
      finish(...args: unknown[]) {
        const commands = current(this);
        commands?.finish(this);
        const buffer = super.finish(...args) as CommandBuffer;
        buffer[passCount] = this[passCount];
        if (commands) {
          buffer[state] = commands;
          this[state] = undefined;
        }
        return buffer;
      },
    },
  ],
  harmless: [
    ...['copyBufferToBuffer', 'copyBufferToTexture', 'copyTextureToBuffer', 'copyTextureToTexture', 'clearBuffer'],
    ...['resolveQuerySet', 'writeTimestamp'],
  ],
  onUnknown: (encoder) => current(encoder)?.addUnseenWork(),
});

/** Every encoder is hooked, so that a session sees the rest of one that began before it. */
export function hookEncoder(plain: GPUCommandEncoder, recorder: SessionSource): GPUCommandEncoder {
  const encoder = plain as Encoder;
  encoder[source] = recorder;
  encoder[state] = undefined;
  encoder[passCount] = 0;
  return hookCommandEncoder(encoder);
}

/** At a submit. */
export function takePassCount(buffer: CommandBuffer): number {
  const count = buffer[passCount];
  if (count) {
    buffer[passCount] = 0;
  }
  return count ?? 0;
}

/** At a submit. A command buffer runs once, and only on its own device. */
export function takeCommands(buffer: CommandBuffer, session: Context): Commands | undefined {
  const commands = buffer[state];
  if (commands?.context !== session) {
    return undefined;
  }
  buffer[state] = undefined;
  return commands;
}
