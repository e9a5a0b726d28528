// Paints the spans that have a length. Each lane is one row of pixels in a buffer, which is then stretched to the
// lane's height: a canvas call for each of 30,000 slices would not fit in a frame.
import {SliceFlag, type Timeline} from '../engine/types';
import {printable} from '../ui/dom';
import type {Palette} from '../ui/palette';
import {GUTTER} from './layout';
import type {LaneBand, Scene} from './scene';

const LEAST_LABEL_WIDTH = 26;
const LEAST_PARTED_WIDTH = 4;
const PADDING = 5;
const LETTER_WIDTH = 5;
const FADED = 0.28;
const FAINTEST = 0.6;
const HATCH_SIZE = 7;

/** In device pixels from the gutter. */
interface Extent {
  band: LaneBand;
  left: number;
  right: number;
}

interface Label extends Extent {
  site: number;
  span: number;
  isFaded: boolean;
}

/** `#rrggbb` as the low bytes of a pixel. */
function packed(colour: string): number {
  const value = parseInt(colour.slice(1), 16);
  return ((value & 0xff) << 16) | (value & 0xff00) | (value >> 16);
}

export class BarPainter {
  private readonly buffer = document.createElement('canvas');
  private readonly hues: Uint8Array;
  private image = new ImageData(1, 1);
  private hatch: {key: string; pattern: CanvasPattern | null} | undefined;

  constructor(
    private readonly timeline: Timeline,
    palette: Palette,
  ) {
    this.hues = Uint8Array.from(timeline.sites, (site) => palette.hueOf(site));
  }

  paint(scene: Scene, bands: LaneBand[]): void {
    const {context, scale} = scene;
    const columns = Math.ceil((scene.width - GUTTER) * scale);
    if (this.image.width !== columns || this.image.height < bands.length) {
      this.image = new ImageData(columns, bands.length + 1);
      Object.assign(this.buffer, {width: columns, height: bands.length + 1});
    }
    const pixels = new Uint32Array(this.image.data.buffer).fill(0);
    const labels: Label[] = [];
    const doubts: Extent[] = [];
    bands.forEach((band, row) =>
      this.fillRow(scene, band, pixels.subarray(row * columns, (row + 1) * columns), labels, doubts),
    );
    this.buffer.getContext('2d')?.putImageData(this.image, 0, 0);

    const snap = (value: number): number => Math.round(value * scale) / scale;
    context.imageSmoothingEnabled = false;
    bands.forEach(({top, height}, row) => {
      context.drawImage(this.buffer, 0, row, columns, 1, snap(GUTTER), snap(top), columns / scale, snap(height - 1));
    });
    for (const style of doubts.length ? [this.hatchOf(scene), scene.ink.warn] : []) {
      context.fillStyle = style;
      for (const {band, left, right} of doubts) {
        const height = typeof style === 'string' ? 3 : band.height - 1;
        context.fillRect(GUTTER + left / scale, band.top + band.height - 1 - height, (right - left) / scale, height);
      }
    }
    labels.forEach((label) => this.paintLabel(scene, label));
  }

  private fillRow(scene: Scene, band: LaneBand, row: Uint32Array, labels: Label[], doubts: Extent[]): void {
    const {start_ns, scale} = scene;
    const isDimmed = scene.isDimmed && band.lane.role !== 'frames';
    const slices = this.timeline.slices(band.lane.id, start_ns, scene.end_ns, scene.pixelNs);
    const colours = scene.hues.map(packed);
    const perNs = scale / scene.pixelNs;
    for (let i = 0; i < slices.length; i++) {
      const left = Math.max(0, Math.round(((slices.start_ns[i] ?? 0) - start_ns) * perNs));
      const end = Math.min(row.length, Math.round(((slices.end_ns[i] ?? 0) - start_ns) * perNs));
      const right = end - left >= LEAST_PARTED_WIDTH * scale ? end - 1 : Math.max(end, left + Math.ceil(scale));
      const flags = slices.flags[i] ?? 0;
      const site = slices.site[i] ?? 0;
      const isFaded = isDimmed && !(flags & SliceFlag.Matches);
      const opacity = isFaded ? FADED : isDimmed ? 1 : Math.max(FAINTEST, slices.fill[i] ?? 1);
      const pixel = (colours[this.hues[site] ?? 0] ?? 0) | (Math.round(opacity * 255) << 24);
      for (let x = left; x < right; x++) {
        // A faded neighbour must not hide a match that is only a pixel wide.
        row[x] = isFaded && row[x] ? (row[x] ?? 0) : pixel;
      }
      if (flags & (SliceFlag.Doubtful | SliceFlag.Excluded) && !isFaded) {
        const last = doubts.at(-1);
        if (last?.band === band && last.right >= left) {
          last.right = right;
        } else {
          doubts.push({band, left, right});
        }
      }
      if (right - left >= LEAST_LABEL_WIDTH * scale && slices.count[i] === 1) {
        labels.push({band, left, right, site, isFaded, span: slices.span[i] ?? 0});
      }
    }
  }

  private paintLabel({context, ink, scale}: Scene, {band, left, right, site, span, isFaded}: Label): void {
    const room = (right - left) / scale - 2 * PADDING;
    const isFrame = band.lane.role === 'frames';
    const frame = isFrame ? this.timeline.span(span).frame : 0;
    const name = isFrame ? `${room > 80 ? 'frame ' : ''}${frame}` : printable(this.timeline.sites[site]?.name ?? '');
    let length = Math.min(name.length, Math.ceil(room / LETTER_WIDTH) + 1);
    let text = length < name.length ? `${name.slice(0, length)}…` : name;
    for (let width; length > 1 && (width = context.measureText(text).width) > room;) {
      length = Math.min(length - 1, Math.floor((length * room) / width));
      text = `${name.slice(0, length)}…`;
    }
    if (text === name || (length > 1 && !isFrame)) {
      context.fillStyle = isFaded ? ink.muted : band.lane.role === 'work' ? ink['on-span'] : ink.text;
      context.fillText(text, GUTTER + left / scale + PADDING, band.top + band.height / 2);
    }
  }

  private hatchOf({context, ink}: Scene): CanvasPattern | string {
    if (this.hatch?.key !== ink.panel) {
      const tile = Object.assign(document.createElement('canvas'), {width: HATCH_SIZE, height: HATCH_SIZE});
      const pen = tile.getContext('2d');
      if (pen) {
        pen.fillStyle = ink.panel;
        pen.globalAlpha = 0.6;
        for (let y = 0; y < HATCH_SIZE; y++) {
          pen.fillRect(HATCH_SIZE - 1 - y, y, 1, 1);
          pen.fillRect((2 * HATCH_SIZE - 2 - y) % HATCH_SIZE, y, 1, 1);
        }
      }
      this.hatch = {key: ink.panel, pattern: context.createPattern(tile, 'repeat')};
    }
    return this.hatch.pattern ?? ink.warn;
  }
}
