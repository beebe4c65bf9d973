/** What every job does around its own work: it claims the store, and raises the alarm if it fails. */
import {
  ActivityFailure,
  CancellationScope,
  isCancellation,
  log,
  proxyActivities,
  TemporalFailure,
  workflowInfo,
  type WorkflowInterceptors,
} from '@temporalio/workflow';
import type { Activities } from '../../activities/index.js';
import type { Settings } from '../../core/settings.js';
import { on } from '../queues.js';
import { causeOf } from './failures.js';

type JobSettings = Pick<Settings, 'store' | 'name' | 'webhook'>;

/** Errands at a job's end, which must not hold back its outcome for long. */
const errands = <Queue extends 'cpu' | 'crawl'>(
  taskQueue: Queue,
  summary: string,
): ReturnType<typeof on<Queue>> =>
  proxyActivities<Activities[Queue]>({
    taskQueue,
    summary,
    heartbeatTimeout: '10 seconds',
    scheduleToCloseTimeout: '10 minutes',
    retry: { maximumAttempts: 5, nonRetryableErrorTypes: ['InputError', 'SetupError'] },
  });

function runErrand(errand: () => Promise<void>): Promise<void> {
  return CancellationScope.nonCancellable(errand).catch((error: unknown) => {
    if (!(error instanceof ActivityFailure)) throw error;
    log.warn(`${error.activityType} failed: ${causeOf(error).message}`);
  });
}

function raiseAlarm(
  { store, name: region }: JobSettings,
  url: string,
  failure: unknown,
): Promise<void> {
  const { workflowType: job, workflowId, runId } = workflowInfo();
  const error = causeOf(failure);
  const event = error.type === 'GateError' ? 'gated' : 'failed';
  const text = `esle: the ${job} of ${region} ${event === 'gated' ? 'was not published' : 'failed'}. ${error.message}`;
  return errands('crawl', 'Call the webhook').callWebhook({
    url,
    alarm: { event, text, job, region, store, error, workflowId, runId },
  });
}

async function asJob(settings: JobSettings, work: () => Promise<unknown>): Promise<unknown> {
  const { store, name: region, webhook } = settings;
  const { workflowId, firstExecutionRunId: runId, startTime } = workflowInfo();
  const claim = { region, workflowId, runId, startedAt: startTime.toISOString() };
  const release = (): Promise<void> =>
    runErrand(() => errands('cpu', 'Release the store').releaseStore({ store, claim }));
  try {
    await on('cpu', 'Claim the store, so that gc waits').claimStore({ store, claim });
    const result = await work();
    await release();
    return result;
  } catch (error) {
    // Anything else leaves the workflow open: a continue-as-new, or a bug that fails only its task.
    if (!(error instanceof TemporalFailure)) throw error;
    if (webhook && !isCancellation(error))
      await runErrand(() => raiseAlarm(settings, webhook, error));
    await release();
    throw error;
  }
}

export const interceptors = (): WorkflowInterceptors => ({
  inbound: [
    {
      execute(input, next): Promise<unknown> {
        const settings = workflowInfo().memo?.settings as JobSettings | undefined;
        return settings ? asJob(settings, () => next(input)) : next(input);
      },
    },
  ],
});
