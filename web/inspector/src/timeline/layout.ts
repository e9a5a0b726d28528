// Where each track and lane goes, from top to bottom.
import type {Report} from '../engine/report';
import type {Lane, Track} from '../engine/types';
import {printable} from '../ui/dom';

export const GUTTER = 84;
export const RULER_HEIGHT = 24;
export const ARROW_HEIGHT = 16;
const HEADING_HEIGHT = 22;
const LANE_HEIGHT = 22;
const INSTANT_HEIGHT = 16;
const TRACK_GAP = 5;

export interface Band {
  top: number;
  height: number;
  track: Track;
  /** Null for the track's heading. */
  lane: Lane | null;
  label: string;
  /** After a heading's label. */
  detail: string;
}

export function holdsInstants({role}: Lane): boolean {
  return role !== 'frames' && role !== 'batches' && role !== 'work';
}

function detailOf(track: Track, report: Report): string {
  const stream = report.streams[track.stream];
  const owner = report.streams.length < 2 ? '' : track.view === 'library' ? 'own scopes' : stream?.producer;
  const hasPeers = report.streams.some(({process_id}) => process_id !== stream?.process_id);
  const process = (hasPeers || track.type === 'process') && `process ${stream?.process_id}`;
  const place = {process: '', cpu: 'CPU thread', gpu: `GPU queue · ${report.devices[track.device ?? -1]?.name ?? ''}`};
  return printable([place[track.type], process, owner].filter(Boolean).join(' · '));
}

function labelOf(lane: Lane, track: Track): string {
  if (lane.overlap) {
    return lane.overlap === 1 ? 'overlapping' : '';
  }
  if (lane.role === 'work') {
    return lane.depth ? `depth ${lane.depth}` : track.type === 'cpu' ? 'scopes' : 'work';
  }
  return lane.role;
}

export function layOut(tracks: Track[], report: Report, collapsed: Set<Track>): Band[] {
  const bands: Band[] = [];
  let top = RULER_HEIGHT;
  for (const track of tracks) {
    bands.push({
      top,
      height: HEADING_HEIGHT,
      track,
      lane: null,
      label: printable(track.name),
      detail: detailOf(track, report),
    });
    top += HEADING_HEIGHT;
    if (collapsed.has(track)) {
      continue;
    }
    top += TRACK_GAP;
    for (const lane of track.lanes) {
      top += lane.has_arrows && !lane.overlap ? ARROW_HEIGHT : 0;
      const height = holdsInstants(lane) ? INSTANT_HEIGHT : LANE_HEIGHT;
      bands.push({top, height, track, lane, label: labelOf(lane, track), detail: ''});
      top += height;
    }
    top += TRACK_GAP;
  }
  return bands;
}
