// Light and dark. The colours are in styles/theme.css; canvases read them from here.
import {Cell} from './cell';

export const hueNames = [...Array.from({length: 10}, (_, index) => `hue-${index}`), 'batch', 'frame'];
const inks = ['panel', 'raised', 'line', 'grid', 'text', 'muted', 'accent', 'warn', 'bad', 'on-span'] as const;

export interface Theme {
  ink: Record<(typeof inks)[number], string>;
  /** As `#rrggbb`. */
  hues: string[];
  font: string;
}

const root = document.documentElement;
const prefersDark = matchMedia('(prefers-color-scheme: dark)');

function apply(isDark: boolean): Theme {
  root.dataset.theme = isDark ? 'dark' : 'light';
  const style = getComputedStyle(root);
  const read = (name: string): string => style.getPropertyValue(`--${name}`).trim();
  return {
    ink: Object.fromEntries(inks.map((name) => [name, read(name)])) as Theme['ink'],
    hues: hueNames.map(read),
    font: read('font'),
  };
}

export const theme = new Cell(apply(prefersDark.matches));
prefersDark.addEventListener('change', () => theme.set(apply(prefersDark.matches)));

export function toggleTheme(): void {
  theme.set(apply(root.dataset.theme !== 'dark'));
}
