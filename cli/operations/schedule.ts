import { type Client, type ScheduleHandle, ScheduleNotFoundError } from '@temporalio/client';
import { InputError } from '../../core/errors.js';
import { log } from '../../infra/log.js';
import { connectToCluster } from '../../worker/cluster.js';
import { type Job, runJob, type WorkflowName } from '../../worker/jobs.js';
import {
  describeSchedule,
  listSchedules,
  putSchedule,
  scheduleAt,
  type ScheduleState,
  type Timing,
} from '../../worker/schedules.js';
import { addressFrom, type CommonFlags, settingsFrom } from '../config.js';
import { formatTable, print } from '../output.js';

export type TimingFlags = CommonFlags & Timing & { replace?: boolean };
type Flags = CommonFlags & { job: string };

/** Swedish writes dates and times as ISO 8601 does. */
const localTime = (date: Date, timeZone: string): string => date.toLocaleString('sv', { timeZone });

function summaryOf({ region, job, cron, timezone, paused, next, recent }: ScheduleState): object {
  const upcoming = next.length > 0 ? localTime(next[0], timezone) : 'never';
  const last = recent.at(-1)?.state.toLowerCase();
  return { region, job, cron, timezone, next: paused ? 'paused' : upcoming, last };
}

export async function createSchedule(job: Job<WorkflowName>, flags: TimingFlags): Promise<void> {
  await using cluster = await connectToCluster(job.settings.store);
  const handle = await putSchedule(cluster, job, flags, flags);
  const state = await describeSchedule(cluster.client, handle);
  print(flags.json, state, () => formatTable([summaryOf(state)]));
  if (cluster.isLocal) log.info('On this machine, schedules fire while `esle up` is running.');
}

export function create(file: string | undefined, flags: TimingFlags): Promise<void> {
  return createSchedule(runJob(settingsFrom(flags, file)), flags);
}

function unlessGone(error: unknown): undefined {
  if (!(error instanceof ScheduleNotFoundError)) throw error;
  return undefined;
}

export async function list(flags: CommonFlags): Promise<void> {
  const { store } = addressFrom(flags);
  await using cluster = await connectToCluster(store);
  const { client } = cluster;
  const described = (await listSchedules(client, store))
    .filter(({ name }) => name === (flags.name ?? name))
    .map((address) => describeSchedule(client, scheduleAt(client, address)).catch(unlessGone));
  const states = (await Promise.all(described)).flatMap((state) => state ?? []);
  print(flags.json, states, () => formatTable(states.map(summaryOf)));
}

async function onlyRegion(client: Client, store: string, job: string): Promise<string> {
  const names = (await listSchedules(client, store))
    .filter((found) => found.job === job)
    .map(({ name }) => name);
  if (names.length === 1) return names[0];
  throw new InputError(
    names.length === 0
      ? `${store} has no schedule. Make one with \`esle schedule create\`.`
      : `${store} has several schedules. Choose one with --name: ${names.join(', ')}.`,
  );
}

async function withSchedule(
  flags: Flags,
  act: (handle: ScheduleHandle, client: Client) => Promise<void>,
): Promise<void> {
  const { store, name: given } = addressFrom(flags);
  await using cluster = await connectToCluster(store);
  const name = given ?? (await onlyRegion(cluster.client, store, flags.job));
  await act(scheduleAt(cluster.client, { store, name, job: flags.job }), cluster.client).catch(
    (error: unknown) => {
      unlessGone(error);
      throw new InputError(
        `The ${flags.job} of ${name} has no schedule. See \`esle schedule list\`.`,
      );
    },
  );
}

export function describe(flags: Flags): Promise<void> {
  return withSchedule(flags, async (handle, client) => {
    const state = await describeSchedule(client, handle);
    const { timezone, recent, skipped, missed, settings } = state;
    const runs = recent.map(({ at, state }) => ({
      started: localTime(at, timezone),
      state: state.toLowerCase(),
    }));
    print(flags.json, state, () =>
      [
        formatTable([{ ...summaryOf(state), skipped, missed }]),
        ...(runs.length > 0 ? [formatTable(runs)] : []),
        formatTable(
          Object.entries(settings).map(([setting, value]: [string, unknown]) => ({
            setting,
            value: JSON.stringify(value),
          })),
        ),
      ].join('\n\n'),
    );
  });
}

const control =
  (done: string, act: (handle: ScheduleHandle) => Promise<void>) =>
  (flags: Flags): Promise<void> =>
    withSchedule(flags, async (handle) => {
      await act(handle);
      print(flags.json, { [done]: handle.scheduleId }, () => `${handle.scheduleId}: ${done}`);
    });

export const pause = control('paused', (handle) => handle.pause('esle schedule pause'));
export const resume = control('resumed', (handle) => handle.unpause('esle schedule resume'));
export const trigger = control('triggered', (handle) => handle.trigger('SKIP'));
export const remove = control('deleted', (handle) => handle.delete());
