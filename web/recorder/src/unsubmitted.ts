// The recordings of encoders that have not been submitted. JavaScript has no call that gives an encoder up, so one that
// is dropped is found when it is collected, or when the session stops.
import type {Commands} from './commands.js';
import type {Core, Pointer} from './core.js';

export class Unsubmitted {
  /** Most are submitted within the frame, and never cost the collector a thought. */
  private readonly recent: Commands[] = [];
  private readonly watched = new Set<Pointer>();
  private readonly registry = new FinalizationRegistry<Pointer>((recording) => {
    if (this.watched.delete(recording)) {
      this.core.c.discard(recording);
    }
  });

  constructor(private readonly core: Core) {}

  add(commands: Commands): void {
    this.recent.push(commands);
  }

  remove(commands: Commands): void {
    commands.isSubmitted = true;
    while (this.recent.at(-1)?.isSubmitted) {
      this.recent.pop();
    }
    if (this.watched.size > 0 && this.watched.delete(commands.recording)) {
      this.registry.unregister(commands);
    }
  }

  /** Lets go of those that are waiting now, so that they can be collected. */
  watch(): void {
    for (const commands of this.recent.splice(0).filter(({isSubmitted}) => !isSubmitted)) {
      this.watched.add(commands.recording);
      this.registry.register(commands, commands.recording, commands);
    }
  }

  /** Counts the spans of all as `not_run`. Returns whether there were any. */
  discard(): boolean {
    this.watch();
    const {size} = this.watched;
    this.watched.forEach((recording) => this.core.c.discard(recording));
    this.watched.clear();
    return size > 0;
  }
}
