/** By `KeyboardEvent.key`. */
export type Bindings = Record<string, (event: KeyboardEvent) => void>;

/** Whether a key belongs to the browser, to a text field or to an open dialog. */
export function isSpokenFor(event: KeyboardEvent): boolean {
  const isTyped = event.target instanceof Element && event.target.closest('input, select, dialog') !== null;
  return isTyped || event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey;
}

export function dispatch(event: KeyboardEvent, bindings: Bindings): void {
  const act = bindings[event.key.length === 1 ? event.key.toLowerCase() : event.key];
  if (act && !isSpokenFor(event)) {
    event.preventDefault();
    act(event);
  }
}

export function onKeys(element: HTMLElement, bindings: Bindings): void {
  element.addEventListener('keydown', (event) => dispatch(event, bindings));
}
