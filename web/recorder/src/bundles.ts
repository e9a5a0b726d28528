// The draws of a render bundle, added up as it is encoded. That is often long before any session.
import type {Pipeline} from './pipelines.js';

export interface Draws {
  count: number;
  /** Over all instances. -Infinity once any of the draws is indirect. */
  vertices: number;
  instances: number;
}

export class Bundle {
  readonly draws = new Map<Pipeline | undefined, Draws>();
  hasUnseenWork = false;
  private pipeline: Pipeline | undefined;

  setPipeline(pipeline: Pipeline): void {
    this.pipeline = pipeline;
  }

  draw(vertices: number, instances: number): void {
    const draws = this.draws.get(this.pipeline);
    if (draws) {
      draws.count++;
      draws.vertices += vertices;
      draws.instances += instances;
    } else {
      this.draws.set(this.pipeline, {count: 1, vertices, instances});
    }
  }

  addUnseenWork(): void {
    this.hasUnseenWork = true;
    this.pipeline = undefined;
  }
}
