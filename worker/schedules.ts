/** Temporal Schedules: at most one for each kind of job on each region. */
import {
  type Client,
  ScheduleAlreadyRunning,
  type ScheduleHandle,
  type ScheduleOptions,
  ScheduleOverlapPolicy,
  WorkflowNotFoundError,
} from '@temporalio/client';
import { InputError } from '../core/errors.js';
import type { Cluster } from './cluster.js';
import {
  type Job,
  type StartOptions,
  startOptionsOf,
  WORKFLOW_QUEUE,
  workflowIdOf,
  type WorkflowName,
} from './jobs.js';
import { localFilesOf } from './uploads.js';

export interface Timing {
  cron: string;
  /** An IANA name. */
  timezone: string;
}

export interface ScheduleAddress {
  store: string;
  name: string;
  job: string;
}

export interface ScheduleState extends Timing {
  id: string;
  region: string;
  job: string;
  paused: boolean;
  next: Date[];
  recent: { at: Date; workflowId: string; state: string }[];
  /** Times left out because the run before was still going, or Temporal was down for too long. */
  skipped: number;
  missed: number;
  settings: object;
}

/** After an outage, a night's refresh still runs in the morning, but not in the next working day. */
const CATCH_UP_WINDOW = '6 hours';

const idOf = ({ job, ...region }: ScheduleAddress): string =>
  `schedule-${workflowIdOf(job as WorkflowName, region)}`;

export const scheduleAt = (client: Client, address: ScheduleAddress): ScheduleHandle =>
  client.schedule.getHandle(idOf(address));

/** A schedule must read its inputs afresh each time, so they are never uploaded for it. */
function checkRepeatable({ isLocal }: Cluster, { settings }: Job<WorkflowName>): void {
  const files = isLocal ? [] : localFilesOf(settings);
  if (files.length > 0) {
    throw new InputError(
      `A cluster's workers cannot read ${files.join(', ')} again each time, and a copy would never ` +
        'change. Give an https:// or s3:// URL.',
    );
  }
  if ('force' in settings && settings.force) {
    throw new InputError('--force would switch the gates off for good. Set their limits instead.');
  }
}

export async function putSchedule(
  cluster: Cluster,
  job: Job<WorkflowName>,
  { cron, timezone }: Timing,
  { replace = false } = {},
): Promise<ScheduleHandle> {
  checkRepeatable(cluster, job);
  const { store, name } = job.settings;
  const address: ScheduleAddress = { store, name, job: job.workflow };
  const definition = {
    // Temporal keeps only the calendar that a cron line compiles to, and the line's comment.
    spec: { cronExpressions: [`${cron} # ${cron}`], timezone },
    policies: { overlap: ScheduleOverlapPolicy.SKIP, catchupWindow: CATCH_UP_WINDOW },
    action: {
      type: 'startWorkflow',
      workflowType: 'scheduled',
      workflowId: idOf(address),
      taskQueue: WORKFLOW_QUEUE,
      args: [job.workflow, startOptionsOf(job)],
      staticSummary: `scheduled ${job.title}`,
    },
  } satisfies Partial<ScheduleOptions>;

  const handle = scheduleAt(cluster.client, address);
  try {
    await cluster.client.schedule
      .create({ scheduleId: handle.scheduleId, memo: { address }, ...definition })
      .catch(async (error: unknown) => {
        if (!(error instanceof ScheduleAlreadyRunning)) throw error;
        if (!replace)
          throw new InputError(`The ${job.title} has a schedule. Change it with --replace.`);
        await handle.update(({ state }) => ({ ...definition, state }));
      });
  } catch (error) {
    // That is how the SDK reports a spec that the server finds invalid.
    if (!(error instanceof TypeError)) throw error;
    throw new InputError(`Temporal refused the schedule "${cron}": ${error.message}.`);
  }
  return handle;
}

/** Temporal's list may lag a second or two behind a change. */
export async function listSchedules(client: Client, store: string): Promise<ScheduleAddress[]> {
  const found: ScheduleAddress[] = [];
  for await (const { memo } of client.schedule.list()) {
    const address = memo?.address as ScheduleAddress | undefined;
    if (address?.store === store) found.push(address);
  }
  return found.sort((a, b) => idOf(a).localeCompare(idOf(b)));
}

async function stateOfRun(client: Client, workflowId: string): Promise<string> {
  try {
    return (await client.workflow.getHandle(workflowId).describe()).status.name;
  } catch (error) {
    if (!(error instanceof WorkflowNotFoundError)) throw error;
    return 'FORGOTTEN';
  }
}

export async function describeSchedule(
  client: Client,
  handle: ScheduleHandle,
): Promise<ScheduleState> {
  const { spec, state, info, action } = await handle.describe();
  const [job, options] = action.args as [string, StartOptions];
  const settings = options.args[0] as { name: string };
  const recent = info.recentActions.map(async ({ takenAt, action: { workflow } }) => ({
    at: takenAt,
    workflowId: workflow.workflowId,
    state: await stateOfRun(client, workflow.workflowId),
  }));
  return {
    id: handle.scheduleId,
    region: settings.name,
    job,
    cron: spec.calendars?.at(0)?.comment ?? '',
    timezone: spec.timezone ?? 'UTC',
    paused: state.paused,
    next: info.nextActionTimes,
    recent: await Promise.all(recent),
    skipped: info.numActionsSkippedOverlap,
    missed: info.numActionsMissedCatchupWindow,
    settings,
  };
}
