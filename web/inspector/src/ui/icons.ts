import {button, setAttributes} from './dom';

const paths = {
  logo: 'M2 3.5h12M2 8h4M9 8h4M9 12.5h1.5',
  search: 'M11.5 7a4.5 4.5 0 1 1-9 0 4.5 4.5 0 0 1 9 0M10.5 10.5 14 14',
  close: 'M4 4l8 8M12 4l-8 8',
  left: 'M10 3.5 5.5 8l4.5 4.5',
  right: 'M6 3.5 10.5 8 6 12.5',
  plus: 'M8 3v10M3 8h10',
  minus: 'M3 8h10',
  fit: 'M2 3v10M14 3v10M5 8h6M6.5 6l-2 2 2 2M9.5 6l2 2-2 2',
  theme: 'M13.5 9.5A6 6 0 0 1 6.5 2.5a5.8 5.8 0 1 0 7 7',
  help: 'M14.5 8a6.5 6.5 0 1 1-13 0 6.5 6.5 0 0 1 13 0M6.2 6.3a1.85 1.85 0 1 1 1.8 2v.7M8 11.4v.1',
  swap: 'M3 5.5h10l-2.5-2.5M13 10.5H3L5.5 13',
  good: 'M14.5 8a6.5 6.5 0 1 1-13 0 6.5 6.5 0 0 1 13 0M5.2 8.2l2 2 3.6-4',
  warning: 'M8 2l6.5 11.5h-13zM8 6.5v3M8 11.5v.1',
  slow: 'M14.5 8a6.5 6.5 0 1 1-13 0 6.5 6.5 0 0 1 13 0M8 4.5V8l2.5 1.5',
  note: 'M14.5 8a6.5 6.5 0 1 1-13 0 6.5 6.5 0 0 1 13 0M8 7.5V11M8 5v.1',
};
export type IconName = keyof typeof paths;

export function icon(name: IconName): SVGElement {
  const create = (tag: string): SVGElement => document.createElementNS('http://www.w3.org/2000/svg', tag);
  const svg = setAttributes(create('svg'), {class: `icon icon-${name}`, viewBox: '0 0 16 16', 'aria-hidden': true});
  svg.append(setAttributes(create('path'), {d: paths[name]}));
  return svg;
}

export function iconButton(name: IconName, label: string, act: () => void): HTMLButtonElement {
  return button({class: 'plain', 'aria-label': label, title: label}, act, icon(name));
}
