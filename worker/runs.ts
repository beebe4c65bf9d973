/** Starts a region's run, or finds the one in progress. */
import {
  ApplicationFailure,
  CancelledFailure,
  type Client,
  TerminatedFailure,
  WorkflowExecutionAlreadyStartedError,
  type WorkflowHandle,
} from '@temporalio/client';
import type { Queue } from '../activities/index.js';
import type { Publication } from '../activities/publish.js';
import { FINAL_ERRORS, InputError, isFinalErrorName, messageOf } from '../core/errors.js';
import { flagOf, type Settings } from '../core/settings.js';
import { sha256 } from '../core/store/objects.js';
import type { run } from '../workflows/run.js';
import type { Cluster } from './cluster.js';

export const WORKFLOW_QUEUE: Queue = 'cpu';

export type RunHandle = WorkflowHandle<typeof run>;

/** One id for each region of each store, which is what keeps two runs from overlapping. */
export function workflowIdOf({ store, name }: Pick<Settings, 'store' | 'name'>): string {
  return `esle-${name}-${sha256(store).slice(0, 8)}`;
}

export function linkTo({ ui, client }: Cluster, { workflowId }: RunHandle): string | undefined {
  return (
    ui && `${ui}/namespaces/${client.options.namespace}/workflows/${encodeURIComponent(workflowId)}`
  );
}

function differences(a: Record<string, unknown>, b: Record<string, unknown>): string[] {
  const keys = new Set([...Object.keys(a), ...Object.keys(b)]);
  return [...keys].filter((key) => JSON.stringify(a[key]) !== JSON.stringify(b[key]));
}

export async function startOrAttach(
  client: Client,
  settings: Settings,
): Promise<{ handle: RunHandle; isAttached: boolean }> {
  const workflowId = workflowIdOf(settings);
  try {
    const { firstExecutionRunId } = await client.workflow.start<typeof run>('run', {
      workflowId,
      taskQueue: WORKFLOW_QUEUE,
      args: [settings],
      memo: { settings },
      staticSummary: `Embed ${settings.name}`,
      staticDetails: `\`\`\`json\n${JSON.stringify(settings, undefined, 2)}\n\`\`\``,
    });
    return {
      handle: client.workflow.getHandle(workflowId, firstExecutionRunId),
      isAttached: false,
    };
  } catch (error) {
    if (!(error instanceof WorkflowExecutionAlreadyStartedError)) throw error;
  }

  const { memo, runId } = await client.workflow.getHandle(workflowId).describe();
  const changed = differences(settings, (memo?.settings ?? {}) as Record<string, unknown>);
  if (changed.length > 0) {
    throw new InputError(
      `A run of ${settings.name} is in progress with another ${changed.map(flagOf).join(', ')}. ` +
        `Repeat its settings to carry on with it, or end it with \`esle cancel --name ${settings.name}\`.`,
    );
  }
  return { handle: client.workflow.getHandle(workflowId, runId), isAttached: true };
}

/** The run's result, or the error at the root of its failure. */
export async function outcomeOf(handle: RunHandle): Promise<Publication> {
  try {
    return await handle.result();
  } catch (failure) {
    let root = failure as Error;
    while (root.cause instanceof Error && !(root instanceof ApplicationFailure)) root = root.cause;
    const type = root instanceof ApplicationFailure ? (root.type ?? '') : '';
    if (isFinalErrorName(type)) throw new FINAL_ERRORS[type](root.message);
    const wasCancelled = root instanceof CancelledFailure || root instanceof TerminatedFailure;
    throw new Error(
      wasCancelled ? 'The run was cancelled.' : `The run failed: ${messageOf(root)}`,
      { cause: failure },
    );
  }
}

/** The region's latest run; with no name, the store's. */
export async function findRun(
  client: Client,
  store: string,
  name?: string,
): Promise<RunHandle | undefined> {
  if (name) return client.workflow.getHandle(workflowIdOf({ store, name }));
  const ids = new Map<string, boolean>();
  for await (const { workflowId, memo, status } of client.workflow.list({
    query: "WorkflowType = 'run'",
  })) {
    const isHere = (memo?.settings as Settings | undefined)?.store === store;
    if (isHere && !ids.has(workflowId)) ids.set(workflowId, status.name === 'RUNNING');
  }
  const running = [...ids.keys()].filter((id) => ids.get(id));
  if (running.length > 1)
    throw new InputError(
      `Several runs are in progress (${running.join(', ')}). Choose one with --name.`,
    );
  const id = running.at(0) ?? [...ids.keys()].at(0);
  return id === undefined ? undefined : client.workflow.getHandle(id);
}
