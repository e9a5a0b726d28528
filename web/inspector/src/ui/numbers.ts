import type {Format} from '../engine/types';

export function clamp(value: number, low: number, high: number): number {
  return Math.max(low, Math.min(high, value));
}

/** "1 span", "1,200 spans" */
export function counted(format: Format, count: number, noun: string): string {
  return `${format.count(count)} ${noun}${count === 1 ? '' : 's'}`;
}

const units: [string, number][] = [
  ['s', 9],
  ['ms', 6],
  ['us', 3],
  ['ns', 0],
];

/** The largest unit that is at most `ns`, and its power of ten. */
export function unitOf(ns: number): [string, number] {
  return units.find(([, power]) => Math.abs(ns) >= 10 ** power) ?? ['ns', 0];
}

/** A place on the timeline, with every digit: three would not tell two spans apart. */
export function moment(ns: number): string {
  const [unit, power] = unitOf(ns);
  return `${Math.round(ns) / 10 ** power}${unit}`;
}

/** The first index below `length` that passes, where all later ones do too; otherwise `length`. */
export function firstIndex(length: number, passes: (index: number) => boolean): number {
  let low = 0;
  for (let high = length; low < high;) {
    const middle = (low + high) >>> 1;
    if (passes(middle)) {
      high = middle;
    } else {
      low = middle + 1;
    }
  }
  return low;
}
