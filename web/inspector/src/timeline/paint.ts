// Paints the timeline, from back to front.
import type {Track} from '../engine/types';
import {clamp} from '../ui/numbers';
import {arrowY, paintArrow, paintArrows} from './arrows';
import type {BarPainter} from './bars';
import {paintInstants, RADIUS} from './instants';
import {type Band, GUTTER, holdsInstants, RULER_HEIGHT} from './layout';
import {paintGrid, paintRuler} from './ruler';
import {type LaneBand, laneBands, type Scene} from './scene';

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

function paintStretch(scene: Scene, text: string): void {
  const {context, ink, stretch, width, height} = scene;
  if (!stretch || stretch.end_ns < scene.start_ns || stretch.start_ns > scene.end_ns) {
    return;
  }
  const left = Math.round(Math.max(GUTTER, scene.xOf(stretch.start_ns)));
  const right = Math.round(Math.min(width, scene.xOf(stretch.end_ns)));
  context.fillStyle = ink.accent;
  context.globalAlpha = 0.08;
  context.fillRect(left, 0, right - left, height);
  context.globalAlpha = 1;
  context.fillRect(left, 0, 1, height);
  context.fillRect(right, 0, 1, height);
  context.fillRect(left, RULER_HEIGHT - 2, right - left, 2);
  const size = context.measureText(text).width + 12;
  const x = clamp((left + right - size) / 2, GUTTER, width - size);
  context.beginPath();
  context.roundRect(x, 3, size, RULER_HEIGHT - 7, 4);
  context.fill();
  context.fillStyle = ink.panel;
  context.fillText(text, x + 6, RULER_HEIGHT / 2);
}

export function paintTimeline(scene: Scene, bars: BarPainter, stretchText: string): void {
  const bands = laneBands(scene);
  paintGrid(scene);
  bars.paint(scene, bands.filter(({lane}) => !holdsInstants(lane)));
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
  paintLabels(scene);
  paintRuler(scene);
  paintStretch(scene, stretchText);
}
