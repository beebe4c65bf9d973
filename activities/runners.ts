/** Turns plain functions into activities: it says where each runs, and sends its heartbeats. */
import { Context } from '@temporalio/activity';
import type { Remote } from '../core/remote.js';
import type { ThreadModules } from './thread.js';
import type { Threads } from './threads.js';
import type { Trainer } from './trainer.js';
import type { TrainerTasks } from './trainer-process.js';
import type { Advance, Report } from './types.js';

const HEARTBEAT_EVERY_MS = 500;

type Activity<Input, Output> = (input: Input) => Promise<Output>;

/** Sends heartbeats while the work goes on, and gives it up when Temporal cancels the activity. */
export function durable<Input, Output>(
  work: (input: Input, signal: AbortSignal, report: Report) => Promise<Output>,
): Activity<Input, Output> {
  return async (input) => {
    const context = Context.current();
    let latest: Advance | undefined;
    const timer = setInterval(() => {
      context.heartbeat(latest);
    }, HEARTBEAT_EVERY_MS);
    try {
      const working = work(input, context.cancellationSignal, (advance) => (latest = advance));
      return await Promise.race([context.cancelled, working]);
    } finally {
      clearInterval(timer);
    }
  };
}

export class Runners {
  constructor(
    readonly threads: Threads,
    private readonly trainer: Trainer,
  ) {}

  onThread<Module extends keyof ThreadModules, Input, Output>(
    module: Module,
    pick: (tasks: Remote<ThreadModules[Module]>) => Activity<Input, Output>,
  ): Activity<Input, Output> {
    return durable((input, signal) => pick(this.threads.of(module, signal))(input));
  }

  inTrainer<Input, Output>(
    pick: (tasks: Remote<TrainerTasks>) => Activity<Input, Output>,
  ): Activity<Input, Output> {
    return durable((input, signal, report) => pick(this.trainer.tasks(signal, report))(input));
  }
}
