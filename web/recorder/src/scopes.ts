// The user's scopes that are open in a session. Each becomes a parent in the core when a span first needs it to be one.
import type {Amounts} from './api.js';
import {type Core, Kind, type Pointer} from './core.js';

export interface OpenScope extends Required<Amounts> {
  /** Rises in the order of their beginnings, from 1. */
  readonly serial: number;
  readonly site: Pointer;
  isOpen: boolean;
  /** Whether it has a span yet, as a parent or inside a debug group. */
  isUsed: boolean;
  parent: Pointer;
  parentFrame: number;
}

/** For a span of the scope. One that began in a debug group can have several, and its amounts must count once. */
export function takeAmounts(scope: OpenScope): [bytes: number, items: number, flops: number] {
  const {isUsed} = scope;
  scope.isUsed = true;
  return isUsed ? [0, 0, 0] : [scope.bytes, scope.items, scope.flops];
}

export class Scopes {
  /** The outermost first. */
  readonly open: OpenScope[] = [];
  /** That of the latest to begin. */
  serial = 0;

  constructor(private readonly core: Core) {}

  begin(name: string, {bytes = 0, items = 0, flops = 0}: Amounts = {}): OpenScope {
    const site = this.core.site(Kind.scope, name);
    const scope = {
      serial: ++this.serial,
      site,
      bytes,
      items,
      flops,
      isOpen: true,
      isUsed: false,
      parent: 0,
      parentFrame: 0,
    };
    this.open.push(scope);
    return scope;
  }

  end(scope: OpenScope): void {
    if (scope.isOpen) {
      if (!scope.isUsed) {
        this.parent(this.open.lastIndexOf(scope));
      }
      this.core.c.endScope(scope.parent);
      this.drop(scope);
    }
  }

  /** The parent for the scope at `index`, by default the innermost. NULL if there is none. */
  parent(index = this.open.length - 1): Pointer {
    if (index < 0) {
      return 0;
    }
    const {c} = this.core;
    let outer = 0;
    for (let depth = 0; depth <= index; depth++) {
      const scope = this.open[depth] as OpenScope;
      if (!scope.parent) {
        scope.parent = c.beginScope(scope.site, outer, ...takeAmounts(scope), performance.now());
        scope.parentFrame = c.currentFrame();
      }
      outer = scope.parent;
    }
    return outer;
  }

  /** Before a frame's end, at which the core reports these, and ends them untimed. */
  dropOverdue(): void {
    const frame = this.core.c.currentFrame();
    this.open.filter((scope) => scope.parent && scope.parentFrame < frame).forEach((scope) => this.drop(scope));
  }

  private drop(scope: OpenScope): void {
    scope.isOpen = false;
    this.open.splice(this.open.lastIndexOf(scope), 1);
    this.core.c.release(scope.parent);
  }
}
