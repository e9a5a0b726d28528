// Turns the core's tree of a frame into objects.
import type {Frame, FrameNode, Workload} from './api.js';
import type {Core, Host} from './core.js';

const orNull = (timeNs: number): number | null => (timeNs < 0 ? null : timeNs);

export class FrameReader {
  private frame: Frame | undefined;
  /** For each depth, the list that takes the next node there. */
  private lists: FrameNode[][] = [];
  private readonly flagNames: string[];
  private readonly amountNames: string[];

  constructor(private readonly core: Core) {
    this.flagNames = core.readList(core.c.flagName);
    this.amountNames = core.readList(core.c.amountName);
  }

  poll(): Frame | undefined {
    this.frame = undefined;
    this.core.c.poll();
    return this.frame;
  }

  readonly tree: Host['tree'] = (frame, busyNs, requested, timed, omitted, lost, skippedFrames, table) => {
    const text = this.core.read(table);
    this.frame = {frame, roots: [], gpuBusyNs: orNull(busyNs), requested, timed, omitted, lost, skippedFrames, text};
    this.lists = [this.frame.roots];
  };

  readonly node: Host['node'] = (
    depth,
    name,
    kind,
    timing,
    flags,
    startNs,
    durationNs,
    selfNs,
    size,
    unknown,
    amounts,
  ) => {
    const {core} = this;
    const {buffer} = core.c.memory;
    const [x = 0, y = 0, z = 0] = new Uint32Array(buffer, size >>> 0, 3);
    const values = new BigUint64Array(buffer, amounts >>> 0, this.amountNames.length);
    const workload = this.amountNames.map((amount, bit) => [amount, (unknown >> bit) & 1 ? null : Number(values[bit])]);
    const node: FrameNode = {
      name: core.read(name),
      kind: core.read(kind) as FrameNode['kind'],
      timing: core.read(timing),
      flags: this.flagNames.filter((_, bit) => (flags >> bit) & 1),
      startNs: orNull(startNs),
      durationNs: orNull(durationNs),
      selfNs: orNull(selfNs),
      workgroupSize: x ? [x, y, z] : null,
      workload: Object.fromEntries(workload) as Workload,
      children: [],
    };
    this.lists[depth]?.push(node);
    this.lists[depth + 1] = node.children;
  };
}
