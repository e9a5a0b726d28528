// How the table's columns and rows look. Every figure is the report's own text.
import type {Column, Line} from '../engine/types';
import {h, styled} from '../ui/dom';
import {icon} from '../ui/icons';
import type {Palette} from '../ui/palette';
import type {Entry} from './outline';

export interface Figure {
  id: Column;
  heading: string;
  meaning: string;
  width: number;
}

export const figures: Figure[] = [
  {id: 'share', heading: 'Share', meaning: 'Of the device’s busy time', width: 98},
  {id: 'frame_ms', heading: 'ms/frame', meaning: 'Over whole frames', width: 68},
  {id: 'frame_calls', heading: 'Calls/frame', meaning: 'Over whole frames', width: 80},
  {id: 'total', heading: 'Total', meaning: 'The sum of the timed spans', width: 68},
  {id: 'self', heading: 'Self', meaning: 'The total, less the union of its children', width: 62},
  {id: 'count', heading: 'Count', meaning: 'Spans requested, timed or not', width: 62},
  {id: 'mean', heading: 'Mean', meaning: 'Of one span', width: 62},
  {id: 'median', heading: 'Median', meaning: 'Of one span', width: 68},
  {id: 'p95', heading: 'p95', meaning: 'Of one span', width: 62},
];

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
    line.is_in_doubt && icon('warning'),
  );
  const caveats = line.caveats && h('span', line.is_in_doubt ? 'doubt' : '', line.caveats);
  const plain = [line.workload, line.members].filter(Boolean).map((text) => h('span', '', text));
  const notes = h(
    'div',
    {class: 'notes', title: [line.workload, line.members, line.caveats].filter(Boolean).join(' · ')},
    ...(line.is_in_doubt ? [caveats, ...plain] : [...plain, caveats]),
  );
  return h(
    'div',
    {
      class: line.row ? 'line' : 'line folded',
      'aria-level': line.depth + 1,
      'aria-expanded': isOpen,
      'data-key': line.row ? line.ref.key : undefined,
    },
    styled(name, {'--depth': Math.min(line.depth, 12)}),
    ...shown.map((figure) => figureCell(line, figure)),
    notes,
  );
}
