import { NativeConnection, Worker } from '@temporalio/worker';
import { createActivities, type Queue } from '../activities/index.js';
import { Runners } from '../activities/runners.js';
import { Threads } from '../activities/threads.js';
import type { Trainer } from '../activities/trainer.js';
import { sweepScratch } from '../infra/cache.js';
import { built } from '../infra/paths.js';
import type { Cluster } from './cluster.js';
import { installRuntime } from './runtime.js';
import { WORKFLOW_QUEUE } from './jobs.js';

export interface Workers extends AsyncDisposable {
  /** Rejects if a worker fails. */
  running: Promise<unknown>;
}

export interface WorkerOptions {
  queues: readonly Queue[];
  /** Its owner disposes of it, after the workers. */
  trainer: Trainer;
  identity?: string;
  /** How long disposal lets activities finish, before it hands them back to Temporal. */
  graceSeconds?: number;
  /** Where the SDK serves its own metrics. */
  metricsAddress?: string;
}

/** Polls the queues from this process until disposed of. */
export async function startWorkers(
  cluster: Cluster,
  { queues, trainer, identity, graceSeconds = 0, metricsAddress }: WorkerOptions,
): Promise<Workers> {
  installRuntime(metricsAddress);
  const threads = new Threads();
  const activities = createActivities(new Runners(threads, trainer));
  // One more than the threads, so that none waits for Temporal between two batches.
  const slots: Record<Queue, number> = { crawl: 16, cpu: threads.size + 1, gpu: 1 };

  await sweepScratch();
  const connection = await NativeConnection.connect(cluster.config.connectionOptions);
  const workers = await Promise.all(
    queues.map((queue) =>
      Worker.create({
        connection,
        namespace: cluster.config.namespace,
        taskQueue: queue,
        ...(identity && { identity }),
        shutdownGraceTime: 1000 * graceSeconds,
        activities: activities[queue],
        maxConcurrentActivityTaskExecutions: slots[queue],
        maxHeartbeatThrottleInterval: '1 second',
        ...(queue === WORKFLOW_QUEUE && {
          workflowBundle: { codePath: built('workflow-bundle.js') },
          stickyQueueScheduleToStartTimeout: '2 seconds',
        }),
      }),
    ),
  );

  const running = Promise.all(workers.map((worker) => worker.run()));
  return {
    running,
    async [Symbol.asyncDispose](): Promise<void> {
      for (const worker of workers) if (worker.getState() === 'RUNNING') worker.shutdown();
      await running.catch(() => undefined);
      await Promise.all([threads[Symbol.asyncDispose](), connection.close()]);
    },
  };
}
