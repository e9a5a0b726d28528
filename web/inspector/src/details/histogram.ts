import type {Format, Histogram} from '../engine/types';
import {h, styled} from '../ui/dom';
import {counted} from '../ui/numbers';

/** The bar that holds `marked_ns` stands out. */
export function histogramChart(
  {edges_ns: edges, counts, logarithmic}: Histogram,
  marked_ns: number | null,
  format: Format,
): HTMLElement {
  const most = Math.max(...counts);
  const total = counts.reduce((sum, count) => sum + count, 0);
  const marked = marked_ns === null ? -1 : counts.filter((_, bin) => (edges[bin] ?? 0) <= marked_ns).length - 1;
  const time = (edge: number): string => format.time(edges.at(edge) ?? null);
  const bars = counts.map((count, bin) =>
    styled(
      h('div', {
        class: bin === marked ? 'marked' : undefined,
        'data-count': count,
        title: `${time(bin)} to ${time(bin + 1)}: ${counted(format, count, 'span')}`,
      }),
      {'--height': count ? `max(2px, ${(100 * count) / most}%)` : '0px'},
    ),
  );
  const summary = `${counted(format, total, 'span')}${logarithmic ? ', log scale' : ''}`;
  return h(
    'figure',
    'histogram',
    h(
      'div',
      {class: 'histogram-bars', role: 'img', 'aria-label': `Durations of ${summary}, from ${time(0)} to ${time(-1)}`},
      ...bars,
    ),
    h('figcaption', '', h('span', '', time(0)), h('span', '', summary), h('span', '', time(-1))),
  );
}
