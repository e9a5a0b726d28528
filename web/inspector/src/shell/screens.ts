// What the page shows when it has no capture to show.
import {button, h} from '../ui/dom';
import {icon, iconButton} from '../ui/icons';

export function welcome(pick: () => void): HTMLElement {
  return h(
    'main',
    'welcome',
    h(
      'div',
      'drop-zone',
      icon('logo'),
      h('h2', '', 'Drop a capture here'),
      h('p', '', 'Drop two to compare them. Files stay on this computer.'),
      button('primary', pick, 'Choose a file…'),
      h('p', 'muted', 'To make one: ', h('code', '', 'gpulap record -- ./program')),
    ),
  );
}

export function progressNotice(name: string, cancel: () => void): {element: HTMLElement; bar: HTMLProgressElement} {
  const bar = h('progress', {'aria-label': `Reading ${name}`});
  return {
    bar,
    element: h(
      'div',
      'notice loading',
      h('span', '', 'Reading ', h('bdi', '', name)),
      bar,
      button('', cancel, 'Cancel'),
    ),
  };
}

export function errorNotice(message: string): HTMLElement {
  const notice = h(
    'div',
    {class: 'notice error', role: 'alert'},
    icon('warning'),
    h('span', '', message),
    iconButton('close', 'Dismiss', () => notice.remove()),
  );
  return notice;
}
