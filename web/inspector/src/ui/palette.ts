import type {Timeline} from '../engine/types';
import {h, printable, styled} from './dom';
import {hueNames} from './theme';

type Site = Timeline['sites'][number];

const BATCH = hueNames.indexOf('batch');
const FRAME = hueNames.indexOf('frame');

/** Gives the names of a capture their colours in turn, so that neighbours differ. A name has one colour everywhere. */
export class Palette {
  private readonly hues = new Map<string, number>();

  constructor(sites: Site[]) {
    sites.filter(({name, kind}) => name && kind !== 'mark').forEach((site) => this.hueOf(site));
  }

  /** In `Theme.hues`. */
  hueOf({name, kind}: Site): number {
    if (kind === 'submit' || kind === 'frame' || kind === 'mark') {
      return kind === 'submit' ? BATCH : FRAME;
    }
    const key = printable(name);
    const hue = this.hues.get(key) ?? this.hues.size % BATCH;
    this.hues.set(key, hue);
    return hue;
  }

  swatch(site: Site): HTMLElement {
    return styled(h('span', 'swatch'), {background: `var(--${hueNames[this.hueOf(site)]})`});
  }
}
