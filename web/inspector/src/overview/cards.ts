// The answer at a glance, for the whole capture.
import type {Device, Report} from '../engine/report';
import type {Format} from '../engine/types';
import type {Session} from '../session';
import {type Child, h, styled} from '../ui/dom';
import {icon} from '../ui/icons';
import {counted} from '../ui/numbers';

const MOST_DEVICES = 4;

function card(className: string, title: string, value: Child[], ...rest: Child[]): HTMLElement {
  return h('div', `card ${className}`, h('h2', {title}, title), h('p', 'card-value', ...value), ...rest);
}

function remark(...parts: (string | false)[]): HTMLElement {
  const text = parts.filter(Boolean).join(' · ');
  return h('p', {class: 'card-remark', title: text}, text);
}

function loadCard(device: Device, title: string, format: Format): HTMLElement {
  const estimate = device.estimated_busy_ns;
  const {busy_ns: busy, idle_ns: idle, busy_per_frame_ns: perFrame} = device;
  const share = estimate === null && busy !== null && idle !== null && busy + idle > 0 ? busy / (busy + idle) : null;
  const mark = estimate !== null ? '~' : device.approximate ? 'about ' : '';
  return card(
    'load',
    title,
    [
      h('b', '', mark + format.time(estimate ?? busy)),
      share !== null && h('span', '', format.share(share)),
      share !== null && styled(h('span', 'meter'), {'--share': share}),
    ],
    remark(
      idle === null ? 'idle time unknown' : `idle ${format.time(idle)}`,
      perFrame !== null && `busy ${mark}${format.time(perFrame)} a frame`,
    ),
  );
}

function framesCard({frame_times: times}: Report, format: Format): Child {
  return (
    times.count > 0 &&
    card(
      'frame-times',
      'Frame time',
      [h('b', '', format.time(times.median_ns)), h('span', '', `median of ${counted(format, times.count, 'frame')}`)],
      remark(`p95 ${format.time(times.p95_ns)}`, `max ${format.time(times.max_ns)} (frame ${times.slowest_frame})`),
    )
  );
}

function spansCard({spans}: Report, format: Format): HTMLElement {
  const untimed = spans.requested - spans.timed;
  const faults = [
    untimed > 0 && `${format.count(untimed)} untimed`,
    spans.excluded > 0 && `${format.count(spans.excluded)} excluded`,
    spans.losses_unknown && 'further losses unknown',
  ];
  return card(
    'spans',
    'Spans timed',
    [h('b', '', format.count(spans.timed)), h('span', '', `of ${format.count(spans.requested)}`)],
    remark(...(faults.some(Boolean) ? faults : ['none untimed or excluded'])),
  );
}

function trustCard(report: Report, format: Format): HTMLElement {
  const warnings = report.findings.filter(({kind}) => kind === 'trust').length;
  const level = !report.complete ? 'bad' : warnings ? 'warn' : 'good';
  const verdict = {bad: 'Incomplete', warn: counted(format, warnings, 'warning'), good: 'No warnings'}[level];
  const {share} = report.timestamps;
  const remarks = [
    report.estimated_gpu_busy_ns !== null && 'sampled',
    report.devices.some(({software}) => software) && 'software driver',
    share !== null && `timestamps cost about ${format.share(share)}`,
  ];
  return card(
    `trust ${level}`,
    'Trust',
    [icon(level === 'good' ? 'good' : 'warning'), h('b', '', verdict)],
    remark(...remarks, report.complete && !remarks.some(Boolean) && 'the file is whole'),
  );
}

export function cards({capture, format}: Session): HTMLElement {
  const {report} = capture.summary;
  const gpus = report.devices.filter(({host}) => !host);
  const loads = gpus
    .slice(0, MOST_DEVICES)
    .map((device, index) =>
      loadCard(device, gpus.length > 1 ? `GPU ${index} busy · ${device.name}` : 'GPU busy', format),
    );
  return h(
    'section',
    {class: 'cards', 'aria-label': 'Summary'},
    ...loads,
    framesCard(report, format),
    spansCard(report, format),
    trustCard(report, format),
  );
}
