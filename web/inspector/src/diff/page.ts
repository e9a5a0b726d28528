// Two captures, compared as `gpulap diff` does.
import type {Change, DiffReport} from '../engine/report';
import type {Diff} from '../engine/types';
import {Cell} from '../ui/cell';
import {choice} from '../ui/choice';
import {button, fill, h, styled} from '../ui/dom';
import {Grid} from '../ui/grid';
import {icon} from '../ui/icons';
import {clamp} from '../ui/numbers';

type DeviceDiff = DiffReport['devices'][number];
type Cells = Diff['lines'][number][number];
type Entry = {caption: string; cells?: undefined} | {cells: Cells; change: Change; remarks: string[]; isMinor: boolean};

const columns = [
  ['old', 'Old', 76],
  ['new', 'New', 76],
  ['ratio', 'Ratio', 64],
  ['interval', 'Interval', 132],
] as const;
/** The plot runs from a quarter to four times. */
const DOUBLINGS = 2;

function captionOf({old, new: fresh}: DeviceDiff): string {
  return [...new Set([old?.device, fresh?.device])].filter(Boolean).join(' → ');
}

function entriesOf(diff: Diff): Entry[] {
  return diff.report.devices.flatMap((device, index) => {
    const lines = (diff.lines[index] ?? []).map((cells, place): Entry => {
      const row = device.rows[place - 1];
      const remarks = row?.changes.map(({message}) => message) ?? [];
      return {cells, change: row ?? device.total, remarks, isMinor: Boolean(row?.below_floor && row.matched_by)};
    });
    return [{caption: captionOf(device)}, ...lines];
  });
}

function plot({ratio, ratio_low: low, ratio_high: high}: Change): HTMLElement {
  const place = (value: number): string => `${50 + 50 * clamp(Math.log2(value) / DOUBLINGS, -1, 1)}%`;
  return h(
    'div',
    'plot',
    ratio !== null &&
      styled(h('span'), {'--ratio': place(ratio), '--low': place(low ?? ratio), '--high': place(high ?? ratio)}),
  );
}

function render(entry: Entry): HTMLElement {
  if (!entry.cells) {
    return h('div', 'caption', h('div', '', entry.caption));
  }
  const {cells, change, remarks} = entry;
  return h(
    'div',
    `line ${change.verdict}`,
    h('div', {class: 'name', title: cells.name}, h('bdi', {'data-column': 'name'}, cells.name)),
    ...columns.map(([id]) => h('div', {class: 'figure', 'data-column': id}, cells[id])),
    plot(change),
    h('div', '', h('span', {class: 'badge', 'data-column': 'verdict'}, cells.verdict)),
    h('div', 'notes', remarks.join('; ')),
  );
}

function describe(entry: Entry): HTMLElement[] {
  if (!entry.cells) {
    return [];
  }
  const {name, old, new: fresh, verdict} = entry.cells;
  return [
    h('h2', '', h('bdi', '', name)),
    h('p', entry.change.verdict, `${old} → ${fresh} `, h('span', 'badge', verdict)),
    ...entry.remarks.map((remark) => h('p', 'muted', remark)),
  ];
}

function totalCards(diff: Diff): HTMLElement[] {
  return diff.report.devices.flatMap(
    (device, index) =>
      diff.lines[index]
        ?.slice(0, 1)
        .map((cells) =>
          h(
            'div',
            `card ${device.total.verdict}`,
            h('h2', '', `${cells.name} · ${captionOf(device)}`),
            h('p', 'card-value', h('b', '', `${cells.old} → ${cells.new}`), h('span', 'badge', cells.verdict)),
            h(
              'p',
              'card-remark',
              device.total.ratio === null ? 'no ratio' : `ratio ${cells.ratio}, from ${cells.interval}`,
            ),
          ),
        ) ?? [],
  );
}

function copyButton(markdown: string): HTMLElement {
  const label = 'Copy as Markdown';
  const copy = button(
    {'aria-live': 'polite'},
    () => {
      navigator.clipboard.writeText(markdown).then(
        () => fill(copy, 'Copied'),
        () => fill(copy, 'The browser refused to copy'),
      );
    },
    label,
  );
  copy.addEventListener('blur', () => fill(copy, label));
  return copy;
}

export function diffPage(diff: Diff): HTMLElement {
  const {warnings, confidence, floor} = diff.report;
  const entries = entriesOf(diff);
  const chosen = h('div', {class: 'details chosen', role: 'status'});
  const grid = new Grid<Entry>({
    label: 'Changes',
    role: 'grid',
    render,
    choose: (entry) => fill(chosen, ...describe(entry)),
  });
  grid.setColumns([
    {heading: h('div', 'name', 'Name'), width: 'minmax(200px, 3fr)'},
    ...columns.map(([, heading, width]) => ({heading: h('div', 'figure', heading), width: `${width}px`})),
    {heading: h('div', 'plot-heading', h('span', '', 'faster'), h('span', '', 'slower')), width: '170px'},
    {heading: h('div', '', 'Verdict'), width: '116px'},
    {heading: h('div', 'notes', 'What else changed'), width: 'minmax(140px, 3fr)'},
  ]);
  const showsAll = new Cell(false);
  showsAll.watch((all) => grid.setItems(entries.filter((entry) => all || !entry.cells || !entry.isMinor)));
  return h(
    'main',
    'workspace diff',
    h('section', {class: 'cards', 'aria-label': 'Totals'}, ...totalCards(diff)),
    h(
      'div',
      'panes',
      h(
        'div',
        'stack',
        h(
          'section',
          {class: 'table', 'aria-label': 'Diff'},
          h(
            'div',
            'toolbar',
            h('h2', '', 'Changes'),
            choice('Rows', showsAll, [
              [false, `Above ${floor * 100}%`],
              [true, 'All rows'],
            ]),
            h('span', 'hint'),
            copyButton(diff.markdown),
          ),
          grid.element,
        ),
      ),
      h(
        'aside',
        'side',
        h(
          'div',
          'side-body',
          chosen,
          h(
            'ul',
            {class: 'findings', 'aria-label': 'Warnings'},
            ...warnings.map(({id, message}) =>
              h(
                'li',
                'finding trust',
                h('h3', '', icon('warning'), 'Warning', h('span', 'muted', id.replaceAll('_', ' '))),
                h('p', '', message),
              ),
            ),
          ),
          h(
            'p',
            'muted',
            'A row’s time is that of one call. The ratio is new over old, and the intervals hold together with ',
            `${Math.round(confidence * 100)}% confidence.`,
          ),
        ),
      ),
    ),
  );
}
