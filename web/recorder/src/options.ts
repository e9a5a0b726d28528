// Checks what a program passes, so that a mistake is named where it is made.
import type {Amounts, SessionOptions} from './api.js';
import type {Core} from './core.js';

export const maxSlots = 131_072;

/** Says what the value must be, if it is not. */
type Check = (value: unknown) => string | undefined;

const ofType =
  (type: string, words: string): Check =>
  (value) =>
    typeof value === type ? undefined : words;
const truth = ofType('boolean', 'true or false');
const string = ofType('string', 'a string');

function wholeNumber(least: number, most = Number.MAX_SAFE_INTEGER): Check {
  const words = `a whole number from ${least}${most === Number.MAX_SAFE_INTEGER ? '' : ` to ${most}`}`;
  return (value) => (Number.isInteger(value) && Number(value) >= least && Number(value) <= most ? undefined : words);
}

const sessionChecks: Record<keyof SessionOptions, Check> = {
  frameLimit: wholeNumber(1),
  animationFrames: truth,
  frameMark: string,
  window: ofType('object', 'an object'),
  live: truth,
  keepsCapture: truth,
  program: string,
  maxSlots: wholeNumber(2, maxSlots),
  drainMs: wholeNumber(1, 2 ** 31 - 1),
  onError: ofType('function', 'a function'),
};

const amount: Check = (value) =>
  typeof value === 'number' && value >= 0 && value < 2 ** 64 ? undefined : 'a number from 0';
const amountChecks: Record<keyof Amounts, Check> = {bytes: amount, items: amount, flops: amount};

function show(value: unknown): string {
  if (typeof value === 'string') {
    return JSON.stringify(value);
  }
  return Object(value) === value ? `${Array.isArray(value) ? 'an array' : `this ${typeof value}`}` : String(value);
}

/** `prefix` leads to each key, as in "window.". An undefined value is no option. */
function checkAll(given: unknown, checks: Record<string, Check>, what: string, prefix = ''): void {
  if (typeof given !== 'object' || given === null || Array.isArray(given)) {
    throw new TypeError(`gpulap: ${what} must be an object, not ${show(given)}`);
  }
  for (const [key, value] of Object.entries(given)) {
    if (!Object.hasOwn(checks, key)) {
      throw new TypeError(`gpulap: ${show(key)} is not in ${what}, which can hold ${Object.keys(checks).join(', ')}`);
    }
    const expected = value === undefined ? undefined : checks[key]?.(value);
    if (expected) {
      throw new TypeError(`gpulap: ${prefix}${key} must be ${expected}, not ${show(value)}`);
    }
  }
}

export function checkSessionOptions(options: SessionOptions): void {
  checkAll(options, sessionChecks, "a session's options");
  if (options.animationFrames && options.frameMark) {
    throw new TypeError('gpulap: animationFrames and frameMark each say where a frame ends: give only one');
  }
  if (options.animationFrames && typeof requestAnimationFrame !== 'function') {
    throw new TypeError('gpulap: animationFrames needs requestAnimationFrame; here, call recorder.frame() instead');
  }
  if (options.keepsCapture === false && !options.live) {
    throw new TypeError('gpulap: without keepsCapture or live, a session would give nothing');
  }
}

export function checkScope(name: unknown, amounts?: Amounts): void {
  if (typeof name !== 'string') {
    throw new TypeError(`gpulap: the name of a scope or mark must be a string, not ${show(name)}`);
  }
  if (amounts !== undefined) {
    checkAll(amounts, amountChecks, "a scope's amounts");
  }
}

/** The core takes a bare number for seconds or per cent, where JavaScript would mean milliseconds or a fraction. */
const examplesWithUnit: Record<string, string> = {delay: '500ms', duration: '2s', ring: '10s', budget: '1%'};

/** Has the core parse them, as it does the flags of `gpulap record`. */
export function setWindow(core: Core, window: unknown): void {
  const checks: Record<string, Check> = {};
  core.readList(core.c.ruleName).forEach((flag, index) => {
    const key = flag.replace(/-(.)/g, (_, letter: string) => letter.toUpperCase());
    checks[key] = (value) => {
      if (typeof value !== 'string' && key in examplesWithUnit) {
        return `a string with its unit, such as "${examplesWithUnit[key]}"`;
      }
      const typed = ['string', 'number', 'boolean'].includes(typeof value) ? String(value) : '';
      const expected = core.withText((text) => core.read(core.c.setRule(index, text(typed))));
      return expected && key === 'paused' ? 'true or false' : expected;
    };
  });
  delete checks.debugger;
  checkAll(window, checks, 'window', 'window.');
}
