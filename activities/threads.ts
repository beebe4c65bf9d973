import { availableParallelism } from 'node:os';
import pLimit from 'p-limit';
import { Piscina } from 'piscina';
import { type Outcome, remote, type Remote } from '../core/remote.js';
import { built } from '../infra/paths.js';
import type { ThreadModules } from './thread.js';

/** A thread per core, which keeps heavy work off the event loop that sends the heartbeats. */
export class Threads implements AsyncDisposable {
  readonly size = availableParallelism();
  private readonly pool = new Piscina({
    filename: built('activities/thread.js'),
    minThreads: Math.min(2, this.size),
    maxThreads: this.size,
    idleTimeout: 60_000,
    // Cutting and drawing make many short-lived objects, which a small nursery would promote.
    resourceLimits: { maxYoungGenerationSizeMb: 192 },
  });

  /** The module's functions, each run on a free thread. An abort drops the calls not yet begun. */
  of<Name extends keyof ThreadModules>(
    module: Name,
    signal: AbortSignal,
  ): Remote<ThreadModules[Name]> {
    return remote((call) =>
      this.slots(() => {
        signal.throwIfAborted();
        return this.pool.run({ module, ...call }) as Promise<Outcome>;
      }),
    );
  }

  // Piscina's own abort kills the thread, which is unsafe in the middle of a DuckDB call.
  private readonly slots = pLimit(this.size);

  [Symbol.asyncDispose](): Promise<void> {
    return this.pool.destroy();
  }
}
