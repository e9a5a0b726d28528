import {theme, type Theme} from './theme';

export interface Brush extends Theme {
  context: CanvasRenderingContext2D;
  /** In CSS pixels, as are all coordinates. */
  width: number;
  height: number;
  /** Device pixels in one of those. */
  scale: number;
}

/** Keeps a canvas sharp, and paints it at most once a frame, when its size, the theme or its owner asks. */
export class Surface {
  private isDue = false;

  /** It stops for good once `lifetime` aborts. */
  constructor(
    readonly canvas: HTMLCanvasElement,
    private readonly paint: (brush: Brush) => void,
    lifetime: AbortSignal,
  ) {
    const observer = new ResizeObserver(() => this.paintNow());
    observer.observe(canvas);
    lifetime.addEventListener('abort', () => observer.disconnect());
    theme.watch(() => this.invalidate(), lifetime);
    this.watchScale(lifetime);
  }

  invalidate(): void {
    if (!this.isDue) {
      this.isDue = true;
      requestAnimationFrame(() => this.isDue && this.paintNow());
    }
  }

  /** Where the pointer is on the canvas. */
  locate(event: MouseEvent): {x: number; y: number} {
    const {left, top} = this.canvas.getBoundingClientRect();
    return {x: event.clientX - left, y: event.clientY - top};
  }

  /** A window can move to another screen without changing its size. */
  private watchScale(signal: AbortSignal): void {
    matchMedia(`(resolution: ${devicePixelRatio}dppx)`).addEventListener(
      'change',
      () => {
        this.invalidate();
        this.watchScale(signal);
      },
      {once: true, signal},
    );
  }

  private paintNow(): void {
    this.isDue = false;
    const {canvas} = this;
    const {clientWidth: width, clientHeight: height} = canvas;
    const scale = devicePixelRatio;
    const context = canvas.getContext('2d', {alpha: false});
    if (!context || !width || !height) {
      return;
    }
    if (canvas.width !== Math.round(width * scale) || canvas.height !== Math.round(height * scale)) {
      canvas.width = Math.round(width * scale);
      canvas.height = Math.round(height * scale);
    }
    context.save();
    context.scale(scale, scale);
    context.fillStyle = theme.value.ink.panel;
    context.fillRect(0, 0, width + 1, height + 1);
    context.font = `11px ${theme.value.font}`;
    context.textRendering = 'optimizeSpeed'; // No ligatures in names.
    context.textBaseline = 'middle';
    this.paint({...theme.value, context, width, height, scale});
    context.restore();
  }
}
