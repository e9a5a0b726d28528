// The largest rows without children, which a deep tree can push out of sight.
import type {Report, View} from '../engine/report';
import type {Line} from '../engine/types';
import type {Session} from '../session';
import {button, fill, h, styled} from '../ui/dom';

const LISTED = 5;
/** Enough to hold those, with the rows around them. */
const ASKED = 60;

/** Work that both the library and a module saw is listed once. Shares are of a device, so times decide the order. */
function largestOf(lines: Line[], {devices}: Report): Line[] {
  const viewOf = (device: number | null): View | undefined => lines.find(({ref}) => ref.device === device)?.ref.view;
  const timeOf = ({row, ref}: Line): number => {
    const device = devices[ref.device ?? -1];
    return (row?.share ?? 0) * (device?.estimated_busy_ns ?? device?.busy_ns ?? 0);
  };
  return lines
    .filter(({folded, depth}, index) => !folded && (lines[index + 1]?.depth ?? 0) <= depth)
    .filter(({row, ref}) => row?.share && row.kind !== 'submit' && ref.view === viewOf(ref.device))
    .sort((a, b) => timeOf(b) - timeOf(a))
    .slice(0, LISTED);
}

export function largestRows(session: Session): HTMLElement {
  const element = h('section', {class: 'largest', 'aria-busy': true});
  const item = (line: Line): HTMLElement =>
    styled(
      button(
        {title: line.row?.path.join(' › ')},
        () => session.selectLine(line),
        line.row && session.palette.swatch(line.row),
        h('bdi', '', line.name),
        h('span', 'muted', line.cells.total),
        h('b', '', line.cells.share),
      ),
      {'--share': Math.min(1, line.row?.share ?? 0)},
    );
  void session.capture
    .table({limit: ASKED})
    .then(
      ({lines}) => largestOf(lines, session.capture.summary.report),
      () => [],
    )
    .then((lines) => {
      fill(element, lines.length > 0 && h('h3', '', 'Largest work'), ...lines.map(item)).ariaBusy = 'false';
    });
  return element;
}
