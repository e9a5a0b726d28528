// What pipelines were made from. It is kept whether or not a session records, and read only when one uses them.
import {type Core, Kind, type Pointer} from './core.js';

export type Pipeline = GPUComputePipeline | GPURenderPipeline;
type PipelineDescriptor = Partial<GPUComputePipelineDescriptor & GPURenderPipelineDescriptor>;

interface Shader {
  code: string;
  label: string;
}

export interface Stage {
  shader: Shader | undefined;
  entryPoint: string;
  constants: [string, number][];
}

const shaders = new WeakMap<GPUShaderModule, Shader>();
const pipelines = new WeakMap<Pipeline, Stage[]>();

export function keepShader(module: GPUShaderModule, descriptor: GPUShaderModuleDescriptor): void {
  shaders.set(module, {code: `${descriptor.code}`, label: module.label});
}

/** A copy, since engines reuse their descriptors. One that WebGPU will refuse must not throw here. */
export function readStages(descriptor: PipelineDescriptor | undefined): Stage[] {
  return [descriptor?.compute, descriptor?.vertex, descriptor?.fragment]
    .filter((stage) => stage !== undefined && stage !== null)
    .map((stage) => ({
      shader: shaders.get(stage.module),
      entryPoint: stage.entryPoint ?? '',
      constants: Object.entries(stage.constants ?? {}),
    }));
}

export function keepPipeline<P extends Pipeline>(pipeline: P, stages: Stage[]): P {
  pipelines.set(pipeline, stages);
  return pipeline;
}

/** The sites of pipelines in one session. */
export class PipelineSites {
  private readonly sites = new WeakMap<Pipeline, Pointer>();
  private readonly parsed = new WeakMap<Shader, Pointer>();

  constructor(private readonly core: Core) {}

  find(pipeline: Pipeline | undefined, kind: typeof Kind.dispatch | typeof Kind.draw): Pointer {
    return (pipeline && (this.sites.get(pipeline) ?? this.learn(pipeline, kind))) ?? this.core.c.unknownPipeline(kind);
  }

  private learn(pipeline: Pipeline, kind: Kind): Pointer | undefined {
    const stages = pipelines.get(pipeline);
    if (!stages) {
      return undefined;
    }
    const {c} = this.core;
    const site = this.core.withText((text) => {
      for (const {shader, entryPoint, constants} of stages) {
        if (shader && !this.parsed.has(shader)) {
          this.parsed.set(shader, c.parseShader(text(shader.code)));
        }
        constants.forEach(([key, value]) => c.addConstant(text(key), Number(value)));
        c.addStage(kind, (shader && this.parsed.get(shader)) ?? 0, text(entryPoint));
      }
      return c.endPipeline(text(pipeline.label), text(stages.at(-1)?.shader?.label ?? ''));
    });
    this.sites.set(pipeline, site);
    return site;
  }
}
