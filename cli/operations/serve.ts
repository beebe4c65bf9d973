import type { Queue } from '../../activities/index.js';
import { InputError } from '../../core/errors.js';
import type { DeviceChoice } from '../../core/learn/device.js';
import { usesOwnCluster } from '../../worker/cluster.js';
import { QUEUES } from '../../worker/fleet.js';
import type { Listen } from '../../worker/monitor.js';
import { serve } from '../../worker/serve.js';
import { addressFrom, type CommonFlags } from '../config.js';
import { print } from '../output.js';

interface Flags extends CommonFlags {
  queues?: string;
  device: DeviceChoice;
  listen?: Listen;
  grace: number;
}

function queuesIn(text: string): Queue[] {
  const names = text
    .toLowerCase()
    .split(/[\s,]+/)
    .filter(Boolean);
  if (names.length === 0 || !names.every((name) => QUEUES.includes(name as Queue))) {
    throw new InputError(`--queues: expected some of ${QUEUES.join(',')}, and got "${text}".`);
  }
  return QUEUES.filter((queue) => names.includes(queue));
}

export function worker(flags: Flags): Promise<void> {
  const { store } = addressFrom(flags);
  const queues = flags.queues === undefined ? QUEUES : queuesIn(flags.queues);
  const drain = new AbortController();
  // Only once: the same signal again ends the process there and then.
  for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => drain.abort());
  return serve({
    store,
    queues,
    device: flags.device,
    listen: flags.listen,
    graceSeconds: flags.grace,
    signal: drain.signal,
    onReady: ({ temporal, ui, monitor, device }) =>
      print(flags.json, { store, queues, temporal, ui, monitor, device }, () =>
        [
          `Working on ${queues.join(', ')} until Ctrl-C.`,
          `  store     ${store}`,
          `  Temporal  ${temporal}${ui ? `, with its UI at ${ui}` : ''}`,
          ...(device ? [`  device    ${device}`] : []),
          `  metrics   ${monitor}/metrics`,
        ].join('\n'),
      ),
  });
}

export function up(flags: Flags): Promise<void> {
  if (usesOwnCluster()) {
    throw new InputError(
      '`esle up` runs a Temporal of its own, but TEMPORAL_ADDRESS or TEMPORAL_PROFILE names another. ' +
        'Unset it, or join that cluster with `esle worker`.',
    );
  }
  return worker(flags);
}
