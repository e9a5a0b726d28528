import type {Lane, Span, Timeline, Track} from '../engine/types';
import type {Stretch} from '../session';
import type {Brush} from '../ui/surface';
import type {Band} from './layout';
import type {Window} from './viewport';

export type LaneBand = Band & {lane: Lane};

/** All that one painting of the timeline depends on. */
export interface Scene extends Brush, Window {
  timeline: Timeline;
  /** Those in sight, placed on the canvas. */
  bands: Band[];
  collapsed: Set<Track>;
  pixelNs: number;
  xOf(time_ns: number): number;
  /** Whether spans that do not match fade. */
  isDimmed: boolean;
  selected: Span | undefined;
  stretch: Omit<Stretch, 'range'> | null;
}

export function laneBands({bands}: Scene): LaneBand[] {
  return bands.filter((band): band is LaneBand => band.lane !== null);
}
