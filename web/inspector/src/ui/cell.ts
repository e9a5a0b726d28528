/** A value that tells its watchers when it is replaced. */
export class Cell<T> {
  private readonly watchers = new Set<(value: T) => void>();

  constructor(private current: T) {}

  get value(): T {
    return this.current;
  }

  set(value: T): void {
    if (value !== this.current) {
      this.current = value;
      this.watchers.forEach((watcher) => watcher(value));
    }
  }

  /** Also calls it now. */
  watch(watcher: (value: T) => void, until?: AbortSignal): void {
    this.watchers.add(watcher);
    until?.addEventListener('abort', () => this.watchers.delete(watcher));
    watcher(this.current);
  }
}
