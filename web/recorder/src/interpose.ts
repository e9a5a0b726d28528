// Puts hooks between an object and its prototype. The object stays WebGPU's own, so it passes every check of its type,
// and a method without a hook is called at no cost.

type Methods = Record<string, (...args: unknown[]) => unknown>;

interface Layer {
  readonly prototype: Methods;
  readonly known: Set<string>;
  generation: number;
}

export interface Interposition<T> {
  /** Makes new objects of hooks, which reach the methods behind them through `super`. */
  hooks(): (object & ThisType<T>)[];
  /** Methods that are known to run no dispatch or draw. */
  harmless: string[];
  /** Is told after a call of any other method. */
  onUnknown(object: T): void;
}

let generation = 0;

/** Has methods that were added to WebGPU's prototypes since the last look, as by a polyfill, be noticed too. */
export function lookForNewMethods(): void {
  generation++;
}

/**
 * Returns a function that hooks an object. Give the object its properties first: in Node 20, one that is added
 * afterwards gives each object a shape of its own, which makes every call on it many times slower.
 */
export function interposer<T extends object>({hooks, harmless, onUnknown}: Interposition<T>): (object: object) => T {
  const layers = new WeakMap<object, Layer>();

  function createLayer(base: Methods): Layer {
    const groups = hooks();
    const known = new Set(['constructor', ...harmless, ...groups.flatMap(Object.keys)]);
    const prototype = groups.reduce((behind, group) => Object.setPrototypeOf(group, behind), base) as Methods;
    const layer = {prototype, known, generation: -1};
    layers.set(base, layer);
    return layer;
  }

  function coverUnknown(layer: Layer, base: Methods): void {
    layer.generation = generation;
    for (let owner = base; owner && owner !== Object.prototype; owner = Object.getPrototypeOf(owner)) {
      for (const [name, {value}] of Object.entries(Object.getOwnPropertyDescriptors(owner))) {
        if (typeof value === 'function' && !layer.known.has(name)) {
          layer.known.add(name);
          layer.prototype[name] = function (this: T, ...args) {
            const result = base[name]?.apply(this, args);
            onUnknown(this);
            return result;
          };
        }
      }
    }
  }

  return (object) => {
    const base = Object.getPrototypeOf(object);
    const layer = layers.get(base) ?? createLayer(base);
    if (layer.generation !== generation) {
      coverUnknown(layer, base);
    }
    return Object.setPrototypeOf(object, layer.prototype);
  };
}
