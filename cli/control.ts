/** The commands that look at, or act on, a region's run. */
import { existsSync } from 'node:fs';
import type { WorkflowHandle } from '@temporalio/client';
import { InputError } from '../core/errors.js';
import { stateDirectoryOf } from '../infra/dev-server.js';
import { type Cluster, connectToCluster, usesOwnCluster } from '../worker/cluster.js';
import { findJob, linkTo } from '../worker/jobs.js';
import { statusOf } from '../worker/status.js';
import { addressFrom, type CommonFlags } from './config.js';
import { formatDuration, print } from './output.js';
import { describeProgress, paceOf } from './progress.js';

async function withRun(
  flags: CommonFlags,
  act: (handle: WorkflowHandle, cluster: Cluster) => Promise<void>,
): Promise<void> {
  const { store, name } = addressFrom(flags);
  const none = new InputError(
    `There is no run${name ? ` of ${name}` : ''} on record for ${store}.`,
  );
  if (!usesOwnCluster() && !existsSync(stateDirectoryOf(store))) throw none;
  await using cluster = await connectToCluster(store);
  const handle = await findJob(cluster.client, store, name);
  if (!handle) throw none;
  await act(handle, cluster);
}

export function status(flags: CommonFlags): Promise<void> {
  return withRun(flags, async (handle, cluster) => {
    const status = await statusOf(handle);
    const isRunning = status.state === 'RUNNING';
    const pace = isRunning
      ? paceOf(status, { done: 0, at: status.stages.at(-1)?.startedAt ?? 0 })
      : {};
    const link = linkTo(cluster, handle);
    const stages = status.stages.map(({ name, seconds }) => {
      const unfinished = isRunning
        ? describeProgress(status, pace) || 'running'
        : status.state.toLowerCase();
      return `  ${name.padEnd(9)}${seconds === undefined ? unfinished : `done in ${formatDuration(seconds)}`}`;
    });
    print(flags.json, { ...status, ...pace, link }, () =>
      [`${handle.workflowId}: ${status.state.toLowerCase()}`, ...stages].join('\n'),
    );
  });
}

export function cancel(flags: CommonFlags): Promise<void> {
  return withRun(flags, async (handle) => {
    const { state } = await statusOf(handle);
    if (state !== 'RUNNING') throw new InputError(`${handle.workflowId} is not running.`);
    // Nothing needs undoing, and unlike a cancellation this takes effect with no worker running.
    await handle.terminate('esle cancel');
    print(
      flags.json,
      { cancelled: handle.workflowId },
      () => `Cancelled ${handle.workflowId}. Its finished work stays in the store.`,
    );
  });
}
