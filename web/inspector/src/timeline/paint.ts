// Paints the timeline, from back to front.
import type {Track} from '../engine/types';
import {clamp} from '../ui/numbers';
import {arrowY, paintArrow, paintArrows} from './arrows';
import type {BarPainter} from './bars';
import {paintInstants, RADIUS} from './instants';
import {type Band, GUTTER, holdsInstants} from './layout';
import {paintGrid, paintRuler} from './ruler';
import {type LaneBand, laneBands, type Scene} from './scene';
import {shadeTracks} from './stretch';

const INDENT = 12;

function paintHeading({context, ink, width, font, collapsed}: Scene, {top, height, label, detail, track}: Band): void {
  const y = top + height / 2;
  context.fillStyle = ink.raised;
  context.fillRect(0, top, width, height);
  context.strokeStyle = ink.muted;
  context.lineWidth = 1.5;
  context.stroke(new Path2D(collapsed.has(track) ? `M14 ${y - 4}l4 4-4 4` : `M12 ${y - 2}l4 4 4-4`));
  context.font = `600 11px ${font}`;
  context.fillStyle = ink.text;
  context.fillText(label, 28, y);
  const end = 28 + context.measureText(label).width;
  context.font = `11px ${font}`;
  context.fillStyle = ink.muted;
  context.fillText(detail, end + 10, y);
}

function paintLabels(scene: Scene): void {
  const {context, ink} = scene;
  context.fillStyle = ink.panel;
  context.fillRect(0, 0, GUTTER, scene.height);
  for (const band of scene.bands) {
    const {lane} = band;
    if (!lane) {
      paintHeading(scene, band);
      continue;
    }
    context.fillStyle = lane.role === 'untimed' ? ink.warn : lane.role === 'excluded' ? ink.bad : ink.muted;
    context.fillText(band.label, INDENT, band.top + band.height / 2);
    if (lane.has_arrows && !lane.overlap) {
      context.fillText('submitted', INDENT, arrowY({...band, lane}) + 2);
    }
  }
}

function paintSelected(scene: Scene, band: LaneBand, arrowsY: number | undefined): void {
  const {context, selected} = scene;
  if (!selected) {
    return;
  }
  const isInstant = holdsInstants(band.lane);
  const reach = isInstant ? RADIUS + 3 : 0;
  const left = clamp(scene.xOf(selected.start_ns) - reach, 0, scene.width + 4);
  const right = clamp(scene.xOf(isInstant ? selected.start_ns : selected.end_ns) + reach, 0, scene.width + 4);
  context.strokeStyle = context.fillStyle = scene.ink.text;
  context.lineWidth = 2;
  context.strokeRect(left, band.top, Math.max(right - left - 1, 1), band.height - 1);
  if (arrowsY !== undefined && !isInstant) {
    context.lineWidth = 1;
    paintArrow(scene, selected.submit_ns, selected.start_ns, arrowsY, band.top - 1);
  }
}

export function paintTimeline(scene: Scene, bars: BarPainter, stretchText: string): void {
  const bands = laneBands(scene);
  paintGrid(scene);
  bars.paint(
    scene,
    bands.filter(({lane}) => !holdsInstants(lane)),
  );
  const arrowsY = new Map<Track, number>();
  for (const band of bands) {
    if (holdsInstants(band.lane)) {
      paintInstants(scene, band);
    } else if (band.lane.has_arrows) {
      const y = arrowsY.get(band.track) ?? (band.lane.overlap ? 0 : arrowY(band));
      arrowsY.set(band.track, y);
      paintArrows(scene, band, y);
    }
  }
  const chosen = bands.find(({lane}) => lane.id === scene.selected?.lane);
  if (chosen) {
    paintSelected(scene, chosen, arrowsY.get(chosen.track));
  }
  shadeTracks(scene);
  paintLabels(scene);
  paintRuler(scene, stretchText);
}
