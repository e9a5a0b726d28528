import {Cell} from '../ui/cell';
import {clamp} from '../ui/numbers';

export interface Window {
  start_ns: number;
  end_ns: number;
}

const NARROWEST_NS = 20;
/** Far from 0, a number cannot tell nanoseconds apart. */
const PRECISION = 2 ** -44;
const MARGIN = 0.02;
/** A span with less of the window than this is hard to see. */
const LEGIBLE_SHARE = 1 / 100;

/** The part of the timeline that is in sight. */
export class Viewport {
  readonly whole: Window;
  readonly window: Cell<Window>;

  constructor(start_ns: number, end_ns: number) {
    const margin = Math.max((end_ns - start_ns) * MARGIN, NARROWEST_NS, Math.abs(end_ns) * PRECISION);
    this.whole = {start_ns: start_ns - margin, end_ns: end_ns + margin};
    this.window = new Cell(this.whole);
  }

  get length(): number {
    return this.window.value.end_ns - this.window.value.start_ns;
  }

  /** `share` runs from 0 at the left edge to 1 at the right. */
  timeAt(share: number): number {
    return this.window.value.start_ns + share * this.length;
  }

  pan(share: number): void {
    this.place(this.timeAt(share), 0, this.length);
  }

  /** Keeps the time at `share` where it is. A factor above 1 zooms in. */
  zoom(factor: number, share = 0.5): void {
    this.place(this.timeAt(share), share, this.length / factor);
  }

  showAll(): void {
    this.window.set(this.whole);
  }

  /** Nearly fills the window with these times. An instant has no length to go by, so it zooms in a step. */
  frame(start_ns: number, end_ns: number): void {
    this.place((start_ns + end_ns) / 2, 0.5, (end_ns - start_ns) * 1.25 || this.length / 4);
  }

  reveal(start_ns: number, end_ns: number): void {
    const length = end_ns - start_ns;
    const isLegible = !length || (length >= this.length * LEGIBLE_SHARE && length <= this.length);
    if (!isLegible || start_ns < this.timeAt(0) || end_ns > this.timeAt(1)) {
      this.place(start_ns + length / 2, 0.5, isLegible ? this.length : length * (length > this.length ? 1.25 : 12));
    }
  }

  private place(time_ns: number, share: number, wanted_ns: number): void {
    const {whole} = this;
    const length = clamp(
      wanted_ns,
      Math.max(NARROWEST_NS, Math.abs(time_ns) * PRECISION),
      whole.end_ns - whole.start_ns,
    );
    const start_ns = clamp(time_ns - share * length, whole.start_ns, whole.end_ns - length);
    this.window.set({start_ns, end_ns: start_ns + length});
  }
}
