// Frames are the host's, and the GPU can run them much later. This finds where.
import type {Span, Timeline, Track} from '../engine/types';
import {firstIndex} from '../ui/numbers';
import type {Window} from './viewport';

const MOST_TRACKS = 32;
const STEPS = 2 ** 30;

/** For each queue of the process, the times of the work that was submitted in `frames`. */
export function workOf(timeline: Timeline, streams: (stream: number) => boolean, frames: Window): Map<Track, Window> {
  const found = new Map<Track, Window>();
  const timeOf = (step: number): number => timeline.start_ns + (step / STEPS) * (timeline.end_ns - timeline.start_ns);
  for (const track of timeline.tracks.filter(({stream}) => streams(stream)).slice(0, MOST_TRACKS)) {
    const lane = track.lanes.find(({has_arrows}) => has_arrows);
    const nearest = (step: number): Span | null => {
      const id = lane ? timeline.hit(lane.id, timeOf(step), Infinity) : null;
      return id === null ? null : timeline.span(id);
    };
    // A queue runs its batches in the order in which they were submitted.
    const stepAt = (time_ns: number): number =>
      firstIndex(STEPS, (step) => (nearest(step)?.submit_ns ?? Infinity) >= time_ns);
    const [first, last] = [nearest(stepAt(frames.start_ns)), nearest(stepAt(frames.end_ns) - 1)];
    if (
      first &&
      last &&
      first.submit_ns >= frames.start_ns &&
      first.submit_ns <= last.submit_ns &&
      last.submit_ns < frames.end_ns
    ) {
      found.set(track, {start_ns: first.start_ns, end_ns: last.end_ns});
    }
  }
  return found;
}
