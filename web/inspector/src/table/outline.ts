// Turns the engine's lines into the table's: it adds captions, and leaves out what is collapsed.
import type {Report} from '../engine/report';
import type {Line, RowRef} from '../engine/types';

export type Entry = {caption: string; line?: undefined} | {line: Line; isOpen: boolean | undefined};

export function idOf({key, device, view}: RowRef): string {
  return `${device} ${view} ${key}`;
}

function isSameSection(a: RowRef, b: RowRef | undefined): boolean {
  return a.device === b?.device && a.view === b.view;
}

function captionOf({device: index, view}: RowRef, report: Report): string {
  const device = report.devices[index ?? -1];
  if (!device || device.host) {
    return device ? 'CPU scopes' : 'Never submitted';
  }
  const name = report.devices.filter(({host}) => !host).length > 1 ? `Device ${index}: ${device.name}` : device.name;
  if (device.queues.every((queue) => queue.view === view)) {
    return name;
  }
  return `${name} · ${view === 'library' ? 'the program’s own scopes' : 'as gpulap record saw it'}`;
}

/** A row whose children are all folded only counts them. This gives them a line, to click on. */
function withFoldedChildren(line: Line): Line[] {
  if (!line.row || !line.folded) {
    return [line];
  }
  const cells = Object.fromEntries(Object.keys(line.cells).map((column) => [column, ''])) as Line['cells'];
  const name = `(${line.folded.toLocaleString('en')} more ${line.folded === 1 ? 'row' : 'rows'})`;
  const blank = {row: null, is_in_doubt: false, cells, workload: '', caveats: '', members: ''};
  return [line, {...line, ...blank, depth: line.depth + 1, name}];
}

export function outline(listed: Line[], report: Report, collapsed: Set<string>): Entry[] {
  const lines = listed.flatMap(withFoldedChildren);
  const hasSections = lines.some(({ref}) => !isSameSection(ref, lines[0]?.ref)) || report.devices.length > 1;
  const entries: Entry[] = [];
  let deepest = Infinity;
  lines.forEach((line, index) => {
    if (hasSections && !isSameSection(line.ref, lines[index - 1]?.ref)) {
      entries.push({caption: captionOf(line.ref, report)});
    }
    if (line.depth <= deepest) {
      const isOpen = (lines[index + 1]?.depth ?? 0) > line.depth ? !collapsed.has(idOf(line.ref)) : undefined;
      deepest = isOpen === false ? line.depth : Infinity;
      entries.push({line, isOpen});
    }
  });
  return entries;
}
