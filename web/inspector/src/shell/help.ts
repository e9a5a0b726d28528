import {definitions, h} from '../ui/dom';
import {iconButton} from '../ui/icons';

const controls: [string, string][] = [
  ['W  S', 'Zoom in and out, as does Ctrl+wheel or a pinch'],
  ['A  D', 'Pan, as does Shift+drag or Shift+wheel'],
  ['Drag', 'Select a range of time or frames for the table'],
  ['F', 'Zoom to the selected span or range'],
  ['0', 'Show everything'],
  ['Arrows', 'Move between spans, frames or rows'],
  ['Enter', 'Go to the row’s longest span, or its first in the range'],
  ['/', 'Search, with * and ? as wildcards'],
  ['N  Shift+N', 'Go to the next or previous match'],
  ['Esc', 'Clear the selection, then the highlight, then the range'],
];

const legend: [string, string][] = [
  ['Hatched bar', 'Doubtful: it counts, but take it with care'],
  ['Ring', 'Untimed: its time is unknown, not zero'],
  ['Cross', 'Excluded: its timestamps cannot be right'],
  ['Pale bar', 'Spans narrower than a pixel, with gaps between them'],
  ['Triangle', 'A mark, on the host'],
  ['Diamond', 'A tag: one GPU timestamp'],
  ['Arrow', 'From the submit to the start on the GPU'],
];

export function helpDialog(): HTMLDialogElement {
  const keys = (text: string): HTMLElement => h('span', '', ...text.split('  ').map((key) => h('kbd', '', key)));
  const dialog = h(
    'dialog',
    {'aria-label': 'Help'},
    h(
      'h2',
      '',
      'Controls',
      iconButton('close', 'Close', () => dialog.close()),
    ),
    h('dl', '', ...controls.flatMap(([key, effect]) => [h('dt', '', keys(key)), h('dd', '', effect)])),
    h('h2', '', 'On the timeline'),
    definitions(legend),
  );
  return dialog;
}
