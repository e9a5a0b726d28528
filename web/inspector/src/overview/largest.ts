// The largest rows without children, which a deep tree can push out of sight.
import type {Line} from '../engine/types';
import type {Session} from '../session';
import {button, fill, h, styled} from '../ui/dom';

const LISTED = 5;
/** Enough to hold those, with the rows around them. */
const ASKED = 60;

function largestOf(lines: Line[]): Line[] {
  const view = lines[0]?.ref.view;
  return lines
    .filter(({folded, depth}, index) => !folded && (lines[index + 1]?.depth ?? 0) <= depth)
    .filter(({row, ref}) => row?.share && row.kind !== 'submit' && ref.view === view)
    .sort((a, b) => (b.row?.share ?? 0) - (a.row?.share ?? 0))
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
      ({lines}) => largestOf(lines),
      () => [],
    )
    .then((lines) => {
      fill(element, lines.length > 0 && h('h3', '', 'Largest work'), ...lines.map(item)).ariaBusy = 'false';
    });
  return element;
}
