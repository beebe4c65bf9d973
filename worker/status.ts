import {
  defaultPayloadConverter,
  type WorkflowClient,
  type WorkflowExecutionDescription,
  type WorkflowHandle,
} from '@temporalio/client';
import proto from '@temporalio/proto';
import type { Queue } from '../activities/index.js';
import type { Advance } from '../activities/types.js';
import type { CrawlProgress } from '../workflows/crawling/progress.js';
import type { ProgressMemo, Stage } from '../workflows/stages.js';
import { WORKFLOW_QUEUE } from './jobs.js';

export interface RunStatus extends Partial<Advance> {
  /** Temporal's word for it: RUNNING, COMPLETED, FAILED, … */
  state: string;
  isPaused: boolean;
  /** Its workflow code keeps failing, as when another version of esle began it. */
  isStuck: boolean;
  stages: Stage[];
  stage?: string;
  /** How much of `done` an earlier run did. */
  doneBefore?: number;
  retries: number;
  /** Why the work that is being retried last failed. */
  failures: string[];
  /** The blocks that have used up their attempts. */
  failedBlocks: CrawlProgress['failed'];
  /** A sleep on a durable timer, until an ISO time. */
  waiting?: { until: string; reason: string };
  /** The task queues that the run needs a worker on now. */
  queues: Queue[];
}

const { PendingActivityState } = proto.temporal.api.enums.v1;
const STARTED = PendingActivityState.PENDING_ACTIVITY_STATE_STARTED;

/** A worker that dies costs its workflow task an attempt too, so a second one proves nothing. */
const isStuck = ({ raw }: WorkflowExecutionDescription): boolean =>
  (raw.pendingWorkflowTask?.attempt ?? 1) > 2;

async function crawlOf(
  client: WorkflowClient,
  child: string,
  runId: string,
): Promise<Partial<RunStatus> | undefined> {
  const found = await client
    .getHandle(child)
    .describe()
    .catch(() => undefined);
  const progress = found?.memo?.progress as CrawlProgress | undefined;
  if (!progress || found?.parentExecution?.runId !== runId) return undefined;
  const { done, total, doneBefore, retries, lastSetback, failed, waiting } = progress;
  return {
    ...{ done, total, doneBefore, retries, unit: 'blocks' },
    failures: lastSetback ? [lastSetback] : [],
    failedBlocks: failed,
    ...(isStuck(found) && { isStuck: true }),
    waiting: waiting && { ...waiting, until: new Date(waiting.until).toISOString() },
    queues: [WORKFLOW_QUEUE, 'crawl'],
  };
}

/** Asks only the server, so it answers when no worker is running. */
export async function statusOf(handle: WorkflowHandle): Promise<RunStatus> {
  const description = await handle.describe();
  const { status, memo, raw, runId } = description;
  const { stages = [], isPaused = false } = (memo ?? {}) as ProgressMemo;
  const stage = stages.at(-1);
  const pending = raw.pendingActivities ?? [];
  const heartbeat = pending
    .flatMap(({ heartbeatDetails }) => heartbeatDetails?.payloads ?? [])
    .at(0);
  const advance = {
    ...(heartbeat && defaultPayloadConverter.fromPayload<Advance | undefined>(heartbeat)),
    ...(stage?.total && { done: stage.done, total: stage.total, unit: 'shards' }),
  };
  const queuesOf = (activities: typeof pending): Queue[] =>
    activities.flatMap(({ activityOptions }) => (activityOptions?.taskQueue?.name ?? []) as Queue);
  // A worker whose slots are all taken stops polling, and is not missing for that.
  const served = queuesOf(pending.filter(({ state }) => state === STARTED));
  const queues = queuesOf(pending).filter((queue) => !served.includes(queue));
  return {
    state: status.name,
    isPaused,
    isStuck: isStuck(description),
    stages,
    stage: stage?.name,
    ...advance,
    retries: pending.reduce((total, { attempt }) => total + (attempt ?? 1) - 1, 0),
    failures: [...new Set(pending.flatMap(({ lastFailure }) => lastFailure?.message ?? []))],
    failedBlocks: [],
    queues: [...new Set([WORKFLOW_QUEUE, ...queues])],
    ...(stage?.child && (await crawlOf(handle.client, stage.child, runId))),
  };
}
