import {
  ActivityCancellationType,
  type ActivityInterfaceFor,
  proxyActivities,
} from '@temporalio/workflow';
import type { Activities, Queue } from '../activities/index.js';
import type { FinalErrorName } from '../core/errors.js';

const NOT_RETRIED: Record<FinalErrorName, true> = {
  InputError: true,
  SetupError: true,
  CorruptionError: true,
  GateError: true,
};

/** The activities of a task queue. The summary is what the Temporal UI shows for the call. */
export function on<Name extends Queue>(
  queue: Name,
  summary: string,
): ActivityInterfaceFor<Activities[Name]> {
  return proxyActivities<Activities[Name]>({
    taskQueue: queue,
    summary,
    // A dead worker is noticed by its silence, so the overall limit can be generous.
    heartbeatTimeout: '10 seconds',
    startToCloseTimeout: '7 days',
    cancellationType: ActivityCancellationType.TRY_CANCEL,
    retry: {
      maximumAttempts: 12,
      maximumInterval: '2 minutes',
      nonRetryableErrorTypes: Object.keys(NOT_RETRIED),
    },
  });
}
