import { setTimeout as sleep } from 'node:timers/promises';
import type { Publication } from '../activities/publish.js';
import type { Settings } from '../core/settings.js';
import { installTensorFlow } from '../infra/tensorflow.js';
import { connectToCluster } from './cluster.js';
import { linkTo, outcomeOf, type RunHandle, startOrAttach } from './runs.js';
import { type RunStatus, statusOf } from './status.js';

export interface Watcher {
  onStart?: (run: { link?: string; workflowId: string; isAttached: boolean }) => void;
  onStatus?: (status: RunStatus) => void;
  /** Stops following the run, and working on it. The run itself stays open. */
  signal?: AbortSignal;
}

const POLL_EVERY_MS = 500;

async function watch(
  handle: RunHandle,
  { onStatus }: Watcher,
  signal: AbortSignal,
): Promise<never> {
  for (;;) {
    await sleep(POLL_EVERY_MS, undefined, { signal });
    const status = onStatus && (await statusOf(handle).catch(() => undefined));
    if (status && !signal.aborted) onStatus(status);
  }
}

/** Starts the run or attaches to it, works on it in this process, and returns when it ends. */
export async function runToEnd(settings: Settings, watcher: Watcher = {}): Promise<Publication> {
  if (settings.until !== 'crawl' && settings.until !== 'render') await installTensorFlow();
  const loading = import('./workers.js');
  await using cluster = await connectToCluster(settings.store);
  const { handle, isAttached } = await startOrAttach(cluster.client, settings);
  watcher.onStart?.({ link: linkTo(cluster, handle), workflowId: handle.workflowId, isAttached });

  await using workers = await (await loading).startWorkers(cluster);
  const ended = new AbortController();
  const stopped = (cause: string) => (): never => {
    throw new Error(`${cause} Run the same command to carry on.`);
  };
  try {
    return await Promise.race([
      outcomeOf(handle),
      watch(handle, watcher, AbortSignal.any([ended.signal, watcher.signal ?? ended.signal])),
      workers.running.then(stopped('The workers stopped.')),
      cluster.lost.then(stopped('The local Temporal server stopped.')),
    ]);
  } finally {
    ended.abort();
  }
}
