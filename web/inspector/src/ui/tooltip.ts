import {type Child, fill, h, styled} from './dom';

const OFFSET = 14;

export const tooltip = h('div', {class: 'tooltip', role: 'tooltip', hidden: ''});

export function showTooltip(pointer: MouseEvent, ...content: Child[]): void {
  fill(tooltip, ...content).hidden = false;
  const left = Math.min(pointer.clientX + OFFSET, innerWidth - tooltip.offsetWidth - OFFSET);
  const below = pointer.clientY + OFFSET;
  const top = below + tooltip.offsetHeight > innerHeight ? pointer.clientY - OFFSET - tooltip.offsetHeight : below;
  styled(tooltip, {translate: `${Math.max(0, Math.round(left))}px ${Math.round(top)}px`});
}

export function hideTooltip(): void {
  tooltip.hidden = true;
}
