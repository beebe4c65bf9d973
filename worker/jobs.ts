/** Starts a workflow, or finds it in progress. */
import {
  ApplicationFailure,
  CancelledFailure,
  type Client,
  TerminatedFailure,
  type Workflow,
  WorkflowExecutionAlreadyStartedError,
  type WorkflowHandle,
  type WorkflowResultType,
} from '@temporalio/client';
import type { Queue } from '../activities/index.js';
import { FINAL_ERRORS, InputError, isFinalErrorName, messageOf } from '../core/errors.js';
import { flagOf, type Settings } from '../core/settings.js';
import { sha256 } from '../core/store/objects.js';
import type * as workflows from '../workflows/index.js';
import type { Cluster } from './cluster.js';
import { withUploads } from './uploads.js';

export const WORKFLOW_QUEUE: Queue = 'cpu';

type Workflows = typeof workflows;
export type WorkflowName = Exclude<keyof Workflows, 'scheduled'>;
export type ResultOf<Name extends WorkflowName> = WorkflowResultType<Workflows[Name]>;

/** One workflow on one region. */
export interface Job<Name extends WorkflowName> {
  workflow: Name;
  settings: Parameters<Workflows[Name]>[0] & Pick<Settings, 'store' | 'name'>;
  /** For people: "run of tokyo". */
  title: string;
  needsTensorFlow: boolean;
}

export function runJob(settings: Settings): Job<'run'> {
  const needsTensorFlow = settings.until !== 'crawl' && settings.until !== 'render';
  return { workflow: 'run', settings, title: `run of ${settings.name}`, needsTensorFlow };
}

/** One id for each kind of job on each region of each store, so that two never overlap. */
export function workflowIdOf(
  workflow: WorkflowName,
  { store, name }: Pick<Settings, 'store' | 'name'>,
): string {
  return `esle-${workflow}-${name}-${sha256(store).slice(0, 8)}`;
}

export function linkTo(
  { ui, client }: Cluster,
  { workflowId }: WorkflowHandle,
): string | undefined {
  return (
    ui && `${ui}/namespaces/${client.options.namespace}/workflows/${encodeURIComponent(workflowId)}`
  );
}

export interface StartOptions {
  workflowId: string;
  taskQueue: string;
  args: unknown[];
  memo: Record<string, unknown>;
  staticSummary: string;
  staticDetails: string;
}

/** What starts the job, by hand or from a schedule. */
export function startOptionsOf({ workflow, settings, title }: Job<WorkflowName>): StartOptions {
  return {
    workflowId: workflowIdOf(workflow, settings),
    taskQueue: WORKFLOW_QUEUE,
    args: [settings],
    memo: { settings },
    staticSummary: title,
    staticDetails: `\`\`\`json\n${JSON.stringify(settings, undefined, 2)}\n\`\`\``,
  };
}

function differences(a: object, b: object): string[] {
  const [first, second] = [a, b].map((settings) => new Map(Object.entries(settings)));
  const keys = new Set([...first.keys(), ...second.keys()]);
  return [...keys].filter(
    (key) => JSON.stringify(first.get(key)) !== JSON.stringify(second.get(key)),
  );
}

/** Starts the job, or attaches to it if it is in progress with the same settings. */
export async function submit(
  { client, isLocal }: Cluster,
  job: Job<WorkflowName>,
): Promise<{ handle: WorkflowHandle; isAttached: boolean }> {
  const options = startOptionsOf(job);
  const { workflowId } = options;
  if (!isLocal) options.args = [await withUploads(job.settings)];
  try {
    const { firstExecutionRunId } = await client.workflow.start<Workflow>(job.workflow, options);
    return {
      handle: client.workflow.getHandle(workflowId, firstExecutionRunId),
      isAttached: false,
    };
  } catch (error) {
    if (!(error instanceof WorkflowExecutionAlreadyStartedError)) throw error;
  }

  const { memo, runId } = await client.workflow.getHandle(workflowId).describe();
  const changed = differences(job.settings, memo?.settings ?? {});
  if (changed.length > 0) {
    throw new InputError(
      `The ${job.title} is in progress with another ${changed.map(flagOf).join(', ')}. ` +
        `Repeat its settings to carry on with it, or end it with \`esle cancel --name ${job.settings.name}\`.`,
    );
  }
  return { handle: client.workflow.getHandle(workflowId, runId), isAttached: true };
}

/** The workflow's result, or the error at the root of its failure. */
export async function outcomeOf<Result>(handle: WorkflowHandle): Promise<Result> {
  try {
    return (await handle.result()) as Result;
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

/** The job in progress on the store, or on one region of it; failing that, the latest one. */
export async function findJob(
  client: Client,
  store: string,
  name?: string,
): Promise<WorkflowHandle | undefined> {
  const running: string[] = [];
  let latest: string | undefined;
  const query = `WorkflowId STARTS_WITH 'esle-'`;
  for await (const { workflowId, memo, status } of client.workflow.list({ query })) {
    const settings = memo?.settings as Job<WorkflowName>['settings'] | undefined;
    if (settings?.store !== store || (name && settings.name !== name)) continue;
    // Running workflows are listed first.
    latest ??= workflowId;
    if (status.name !== 'RUNNING') break;
    running.push(settings.name);
  }
  if (new Set(running).size > 1)
    throw new InputError(
      `Several runs are in progress. Choose one with --name: ${running.join(', ')}.`,
    );
  return latest === undefined ? undefined : client.workflow.getHandle(latest);
}
