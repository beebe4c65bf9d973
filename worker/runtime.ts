import {
  DefaultLogger,
  type LogEntry,
  makeTelemetryFilterString,
  Runtime,
} from '@temporalio/worker';
import { isFinalErrorName, messageOf } from '../core/errors.js';
import { log } from '../infra/log.js';

/** The SDK's chatter, and failures that the run itself will report, are for debugging only. */
function forward({ level, message, meta = {} }: LogEntry): void {
  const { error, activityType, attempt } = meta as Record<string, unknown>;
  const isExpected =
    /^(Workflow failed|No workflows registered)/.test(message) ||
    (error instanceof Error && isFinalErrorName(error.name));
  const isRoutine = isExpected || !['WARN', 'ERROR'].includes(level);
  const text = error ? `${message}: ${messageOf(error)}` : message;
  log[isRoutine ? 'debug' : level === 'WARN' ? 'warn' : 'error'](
    { err: error, activityType, attempt },
    text,
  );
}

let isInstalled = false;

/** Sends the SDK's logs to pino. The caller, not the SDK, decides what a signal means. */
export function installRuntime(metricsAddress?: string): void {
  if (isInstalled) return;
  isInstalled = true;
  Runtime.install({
    logger: new DefaultLogger('INFO', forward),
    shutdownSignals: [],
    telemetryOptions: {
      metrics: metricsAddress ? { prometheus: { bindAddress: metricsAddress } } : undefined,
      logging: {
        filter: makeTelemetryFilterString({ core: 'ERROR', other: 'ERROR' }),
        forward: {},
      },
    },
  });
}
