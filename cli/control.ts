/** The commands that look at, or act on, a region's run. */
import { existsSync } from 'node:fs';
import type { WorkflowHandle } from '@temporalio/client';
import type { Queue } from '../activities/index.js';
import { InputError, messageOf } from '../core/errors.js';
import { formatBox } from '../core/map/box.js';
import type { Settings } from '../core/settings.js';
import { stateDirectoryOf } from '../infra/dev-server.js';
import { log } from '../infra/log.js';
import { type Cluster, connectToCluster, usesOwnCluster } from '../worker/cluster.js';
import { unpolled } from '../worker/fleet.js';
import { findJob, linkTo, outcomeOf } from '../worker/jobs.js';
import { type RunStatus, statusOf } from '../worker/status.js';
import { addressFrom, type CommonFlags } from './config.js';
import { formatDuration, print } from './output.js';
import { describeProgress, describeUnpolled, paceOf } from './progress.js';
import { launch, type RunFlags } from './run.js';

interface Found {
  handle: WorkflowHandle;
  cluster: Cluster;
  status: RunStatus;
}

async function withRun(flags: CommonFlags, act: (run: Found) => Promise<void>): Promise<void> {
  const { store, name } = addressFrom(flags);
  const none = new InputError(
    `There is no run${name ? ` of ${name}` : ''} on record for ${store}.`,
  );
  if (!usesOwnCluster() && !existsSync(stateDirectoryOf(store))) throw none;
  await using cluster = await connectToCluster(store);
  const handle = await findJob(cluster.client, store, name);
  if (!handle) throw none;
  await act({ handle, cluster, status: await statusOf(handle) });
}

function idleQueuesOf({ cluster, status }: Found): Promise<Queue[]> {
  return unpolled(cluster.client, status.state === 'RUNNING' ? status.queues : []);
}

export function status(flags: CommonFlags): Promise<void> {
  return withRun(flags, async (run) => {
    const { handle, cluster, status } = run;
    const { state, isPaused, failedBlocks, doneBefore = 0 } = status;
    const isRunning = state === 'RUNNING';
    const idle = await idleQueuesOf(run);
    const since = { done: doneBefore, at: status.stages.at(-1)?.startedAt ?? 0 };
    const pace = isRunning && !isPaused && idle.length === 0 ? paceOf(status, since) : {};
    const error =
      state === 'FAILED' ? await outcomeOf<undefined>(handle).catch(messageOf) : undefined;
    const link = linkTo(cluster, handle);

    const stages = status.stages.map(({ name, seconds }) => {
      const unfinished = isRunning
        ? describeProgress(status, pace) || 'running'
        : state.toLowerCase();
      return `  ${name.padEnd(9)}${seconds === undefined ? unfinished : `done in ${formatDuration(seconds)}`}`;
    });
    const lines = [
      `${handle.workflowId}: ${isRunning && isPaused ? 'paused' : state.toLowerCase()}`,
      ...stages,
      ...failedBlocks.map(({ block, reason }) => `  failed: ${formatBox(block.box)}: ${reason}`),
      error?.split('\n')[0].replace(/:$/, '.'),
      describeUnpolled(idle, cluster.isLocal),
    ];
    print(flags.json, { ...status, ...pace, unpolledQueues: idle, error, link }, () =>
      lines.filter(Boolean).join('\n'),
    );
  });
}

function checkRunning({ handle, status }: Found): void {
  if (status.state !== 'RUNNING') throw new InputError(`${handle.workflowId} is not running.`);
}

/** A signal waits in the history until a worker takes it up. */
async function signal(run: Found, name: string, ...args: unknown[]): Promise<void> {
  checkRunning(run);
  await run.handle.signal(name, ...args);
  const warning = describeUnpolled(await idleQueuesOf(run), run.cluster.isLocal);
  if (warning) log.warn(warning);
}

export function pause(flags: CommonFlags): Promise<void> {
  return withRun(flags, async (run) => {
    await signal(run, 'setPaused', true);
    const paused = run.handle.workflowId;
    print(
      flags.json,
      { paused },
      () => `Paused ${paused}. Work in flight will finish; \`esle resume\` carries on.`,
    );
  });
}

export function resume(flags: CommonFlags): Promise<void> {
  return withRun(flags, async (run) => {
    await signal(run, 'setPaused', false);
    const resumed = run.handle.workflowId;
    print(flags.json, { resumed }, () => `Resumed ${resumed}.`);
  });
}

/** The store has all that succeeded, so a new run with the same settings does only the rest. */
export function retry(flags: RunFlags): Promise<void> {
  return withRun(flags, async (run) => {
    const { handle, status } = run;
    const { type, memo } = await handle.describe();
    const blocks = status.failedBlocks.length;
    if (status.state === 'RUNNING' && blocks > 0) {
      await signal(run, 'retryFailed');
      print(flags.json, { retried: blocks }, () => `Queued ${blocks} failed blocks again.`);
    } else if (type === 'run' && !['RUNNING', 'COMPLETED'].includes(status.state)) {
      await launch(memo?.settings as Settings, flags);
    } else throw new InputError(`${handle.workflowId} has no failed block or run to retry.`);
  });
}

export function cancel(flags: CommonFlags): Promise<void> {
  return withRun(flags, async (run) => {
    checkRunning(run);
    const { handle } = run;
    // Nothing needs undoing, and unlike a cancellation this takes effect with no worker running.
    await handle.terminate('esle cancel');
    print(
      flags.json,
      { cancelled: handle.workflowId },
      () => `Cancelled ${handle.workflowId}. Its finished work stays in the store.`,
    );
  });
}
