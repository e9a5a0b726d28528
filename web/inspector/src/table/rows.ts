// How the table's columns and rows look. Every figure is the report's own text.
import type {Column, Line, Sort} from '../engine/types';
import {h, styled} from '../ui/dom';
import {icon} from '../ui/icons';
import type {Palette} from '../ui/palette';
import type {Entry} from './outline';

export interface Figure {
  id: Column;
  heading: string;
  meaning: string;
  sort?: Sort;
  width: number;
}

export const figures: Figure[] = [
  {id: 'share', heading: 'Share', meaning: 'Of the device’s busy time', sort: 'share', width: 98},
  {id: 'frame_ms', heading: 'ms/frame', meaning: 'Over whole frames', width: 68},
  {id: 'frame_calls', heading: 'Calls/frame', meaning: 'Over whole frames', width: 80},
  {id: 'total', heading: 'Total', meaning: 'The sum of the timed spans', sort: 'total', width: 68},
  {id: 'self', heading: 'Self', meaning: 'The total, less the union of its children', sort: 'self', width: 62},
  {id: 'count', heading: 'Count', meaning: 'Spans requested, timed or not', sort: 'count', width: 62},
  {id: 'mean', heading: 'Mean', meaning: 'Of one span', sort: 'mean', width: 62},
  {id: 'median', heading: 'Median', meaning: 'Of one span', sort: 'median', width: 68},
  {id: 'p95', heading: 'p95', meaning: 'Of one span', sort: 'p95', width: 62},
];

/** Whether some of its time is missing or in doubt. A label's gaps or a slow first call are no reason. */
function isInDoubt({row}: Line): boolean {
  return row !== null && (row.timed < row.count || row.excluded > 0 || row.flags.includes('below_resolution'));
}

function figureCell(line: Line, {id}: Figure): HTMLElement {
  const cell = h('div', {class: 'figure', 'data-column': id}, line.cells[id]);
  return id === 'share' ? styled(cell, {'--share': Math.min(1, line.row?.share ?? 0)}) : cell;
}

export function renderEntry(
  entry: Entry,
  shown: Figure[],
  palette: Palette,
  toggle: (line: Line) => void,
): HTMLElement {
  if (!entry.line) {
    return h('div', 'caption', h('div', '', entry.caption));
  }
  const {line, isOpen} = entry;
  const twisty = h('span', 'twisty', isOpen !== undefined && icon('right'));
  if (isOpen !== undefined) {
    twisty.addEventListener('click', (event) => {
      event.stopPropagation();
      toggle(line);
    });
    twisty.addEventListener('dblclick', (event) => event.stopPropagation());
  }
  const name = h(
    'div',
    {class: 'name', title: line.row ? line.row.full_name : 'Click, or press Enter, to list more'},
    twisty,
    line.row && palette.swatch(line.row),
    h('bdi', {'data-column': 'name'}, line.name),
    isInDoubt(line) && icon('warning'),
  );
  const caveats = line.caveats && h('span', isInDoubt(line) ? 'doubt' : '', line.caveats);
  const plain = [line.workload, line.members].filter(Boolean).map((text) => h('span', '', text));
  const notes = h(
    'div',
    {class: 'notes', title: [line.workload, line.members, line.caveats].filter(Boolean).join(' · ')},
    ...(isInDoubt(line) ? [caveats, ...plain] : [...plain, caveats]),
  );
  return h(
    'div',
    {
      class: line.row ? 'line' : 'line folded',
      'aria-level': line.depth + 1,
      'aria-expanded': isOpen,
      'data-key': line.row?.key,
    },
    styled(name, {'--depth': Math.min(line.depth, 12)}),
    ...shown.map((figure) => figureCell(line, figure)),
    notes,
  );
}
