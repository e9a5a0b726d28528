export interface Drag {
  /** Called once the pointer has gone further than a click would. */
  move(event: PointerEvent): void;
  end?(event: PointerEvent, hasMoved: boolean): void;
}

const CLICK_SLACK = 4;

/** `begin` returns null to leave a press alone. */
export function onDrag(element: HTMLElement, begin: (event: PointerEvent) => Drag | null): void {
  element.addEventListener('pointerdown', (press) => {
    const drag = press.button <= 1 && press.isPrimary ? begin(press) : null;
    if (!drag) {
      return;
    }
    element.setPointerCapture(press.pointerId);
    const held = new AbortController();
    const options = {signal: held.signal};
    let hasMoved = false;
    element.addEventListener(
      'pointermove',
      (event) => {
        hasMoved ||= Math.hypot(event.clientX - press.clientX, event.clientY - press.clientY) > CLICK_SLACK;
        if (hasMoved) {
          drag.move(event);
        }
      },
      options,
    );
    element.addEventListener(
      'pointerup',
      (event) => {
        held.abort();
        drag.end?.(event, hasMoved);
      },
      options,
    );
    element.addEventListener(
      'pointercancel',
      (event) => {
        held.abort();
        if (hasMoved) {
          drag.end?.(event, hasMoved);
        }
      },
      options,
    );
  });
}
