import { defaultPayloadConverter, type WorkflowHandle } from '@temporalio/client';
import type { Advance } from '../activities/types.js';
import type { ProgressMemo, Stage } from '../workflows/stages.js';

export interface RunStatus extends Partial<Advance> {
  /** Temporal's word for it: RUNNING, COMPLETED, FAILED, … */
  state: string;
  stages: Stage[];
  stage?: string;
  retries: number;
  /** Why the activities that are being retried last failed. */
  failures: string[];
}

/** Asks only the server, so it answers when no worker is running. */
export async function statusOf(handle: WorkflowHandle): Promise<RunStatus> {
  const { status, memo, raw } = await handle.describe();
  const { stages = [] } = (memo ?? {}) as ProgressMemo;
  const stage = stages.at(-1);
  const pending = raw.pendingActivities ?? [];
  const heartbeat = pending
    .flatMap(({ heartbeatDetails }) => heartbeatDetails?.payloads ?? [])
    .at(0);
  const advance = stage?.total
    ? { done: stage.done, total: stage.total, unit: 'shards' }
    : heartbeat && defaultPayloadConverter.fromPayload<Advance | undefined>(heartbeat);
  return {
    state: status.name,
    stages,
    stage: stage?.name,
    ...advance,
    retries: pending.reduce((total, { attempt }) => total + (attempt ?? 1) - 1, 0),
    failures: [...new Set(pending.flatMap(({ lastFailure }) => lastFailure?.message ?? []))],
  };
}
