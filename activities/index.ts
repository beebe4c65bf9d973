/** The activities, by task queue. This is the only part of the folder that knows of Temporal. */
import { Context } from '@temporalio/activity';
import { chooseModel } from './choose-model.js';
import { crawl } from './crawl.js';
import type { ThreadModules } from './thread.js';
import type { Threads } from './threads.js';
import type { Trainer } from './trainer.js';
import type { TrainerTasks } from './trainer-process.js';
import type { Advance, Report } from './types.js';
import type { Remote } from '../core/remote.js';

const HEARTBEAT_EVERY_MS = 500;

type Activity<Input, Output> = (input: Input) => Promise<Output>;

/** Sends heartbeats while the work goes on, and gives it up when Temporal cancels the activity. */
function durable<Input, Output>(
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

// eslint-disable-next-line @typescript-eslint/explicit-function-return-type -- workflows infer it
export function createActivities(threads: Threads, trainer: Trainer) {
  const onThread = <Module extends keyof ThreadModules, Input, Output>(
    module: Module,
    pick: (tasks: Remote<ThreadModules[Module]>) => Activity<Input, Output>,
  ): Activity<Input, Output> => durable((input, signal) => pick(threads.of(module, signal))(input));

  const inTrainer = <Input, Output>(
    pick: (tasks: Remote<TrainerTasks>) => Activity<Input, Output>,
  ): Activity<Input, Output> =>
    durable((input, signal, report) => pick(trainer.tasks(signal, report))(input));

  return {
    crawl: {
      readInputs: onThread('inputs', (tasks) => tasks.readInputs),
      crawl: durable((input: Parameters<typeof crawl>[0], signal, report) =>
        crawl(input, threads.of('osm', signal), report),
      ),
    },
    cpu: {
      chooseModel: durable(chooseModel),
      plan: onThread('plan', (tasks) => tasks.plan),
      render: onThread('render', (tasks) => tasks.render),
      gather: onThread('render', (tasks) => tasks.gather),
      addContext: onThread('context', (tasks) => tasks.addContext),
      scoreLabels: onThread('evaluate', (tasks) => tasks.scoreLabels),
      scoreSites: onThread('evaluate', (tasks) => tasks.scoreSites),
      publish: onThread('publish', (tasks) => tasks.publish),
    },
    gpu: {
      train: inTrainer((tasks) => tasks.train),
      embed: inTrainer((tasks) => tasks.embed),
    },
  };
}

export type Activities = ReturnType<typeof createActivities>;
export type Queue = keyof Activities;
