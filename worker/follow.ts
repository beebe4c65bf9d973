import { setMaxListeners } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import type { WorkflowHandle } from '@temporalio/client';
import { type Placement, Trainer } from '../activities/trainer.js';
import { connectToCluster } from './cluster.js';
import { queuesToServe } from './fleet.js';
import { type Job, linkTo, outcomeOf, type ResultOf, submit, type WorkflowName } from './jobs.js';
import { type RunStatus, statusOf } from './status.js';

export interface Watcher {
  onStart?: (run: { link?: string; workflowId: string; isAttached: boolean }) => void;
  onStatus?: (status: RunStatus) => void;
  /** Stops following the run, and working on it. The run itself stays open. */
  signal?: AbortSignal;
}

const POLL_EVERY_MS = 500;

async function watch(
  handle: WorkflowHandle,
  { onStatus }: Watcher,
  signal: AbortSignal,
): Promise<never> {
  for (;;) {
    await sleep(POLL_EVERY_MS, undefined, { signal });
    const status = onStatus && (await statusOf(handle).catch(() => undefined));
    if (status && !signal.aborted) onStatus(status);
  }
}

/** Starts the job or attaches to it, works on it unless a fleet does, and returns when it ends. */
export async function runToEnd<Name extends WorkflowName>(
  job: Job<Name>,
  watcher: Watcher = {},
): Promise<ResultOf<Name>> {
  const loading = import('./workers.js');
  await using cluster = await connectToCluster(job.settings.store);
  const queues = await queuesToServe(cluster);
  using trainer = new Trainer();
  if (job.needsTensorFlow && queues.includes('gpu'))
    await trainer.prepare((job.settings as Placement).device);
  const { handle, isAttached } = await submit(cluster, job);
  watcher.onStart?.({ link: linkTo(cluster, handle), workflowId: handle.workflowId, isAttached });

  await using workers =
    queues.length > 0
      ? await (await loading).startWorkers(cluster, { queues, trainer })
      : undefined;
  const ended = new AbortController();
  const signal = AbortSignal.any([ended.signal, watcher.signal ?? ended.signal]);
  // The SDK leaves a listener behind for each long poll, one every 20 seconds.
  setMaxListeners(0, signal);
  const stopped = (cause: string) => (): never => {
    throw new Error(`${cause} Run the same command to carry on.`);
  };
  try {
    return await Promise.race([
      // A long poll still open when the connection closes would be retried, and throw from a timer.
      cluster.client.withAbortSignal(signal, () => outcomeOf<ResultOf<Name>>(handle)),
      watch(handle, watcher, signal),
      ...(workers ? [workers.running.then(stopped('The workers stopped.'))] : []),
      cluster.lost.then(stopped('The local Temporal server stopped.')),
    ]);
  } finally {
    ended.abort();
  }
}
