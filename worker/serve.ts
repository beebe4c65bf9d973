import { once } from 'node:events';
import type { Queue } from '../activities/index.js';
import { Trainer } from '../activities/trainer.js';
import { describeDevice, type DeviceChoice } from '../core/learn/device.js';
import { log } from '../infra/log.js';
import { freePorts, LOOPBACK } from '../infra/processes.js';
import { connectToCluster } from './cluster.js';
import { fleetIdentity } from './fleet.js';
import { type Listen, startMonitor } from './monitor.js';
import { startWorkers } from './workers.js';

export interface Service {
  store: string;
  queues: readonly Queue[];
  device: DeviceChoice;
  listen?: Listen;
  graceSeconds: number;
  /** Starts the drain. */
  signal: AbortSignal;
  onReady(facts: { temporal?: string; ui?: string; monitor: string; device?: string }): void;
}

const READY_TIMEOUT_MS = 3000;

/** Works on the queues until the signal, then lets what it has begun finish. */
export async function serve(service: Service): Promise<void> {
  const { store, queues, graceSeconds, signal } = service;
  const stopping = once(signal, 'abort');
  using trainer = new Trainer(service.device);
  // A worker that lacks its device must fail now, before it takes work that others could do.
  const device = queues.includes('gpu')
    ? describeDevice(await trainer.tasks().device(null))
    : undefined;
  await using cluster = await connectToCluster(store);
  const { client } = cluster;

  const sdkAddress = `${LOOPBACK}:${(await freePorts(1))[0]}`;
  let state: 'starting' | 'working' | 'draining' = 'starting';
  const checkReady = async (): Promise<void> => {
    if (state !== 'working') throw new Error(state);
    await client.withDeadline(Date.now() + READY_TIMEOUT_MS, () =>
      client.workflowService.getSystemInfo({}),
    );
  };
  using monitor = await startMonitor({ store, sdkAddress, checkReady }, service.listen);
  await using workers = await startWorkers(cluster, {
    queues,
    trainer,
    graceSeconds,
    identity: fleetIdentity(),
    metricsAddress: sdkAddress,
  });

  state = 'working';
  service.onReady({
    temporal: cluster.config.connectionOptions.address,
    ui: cluster.ui,
    monitor: monitor.url,
    device,
  });
  await Promise.race([
    stopping,
    workers.running,
    cluster.lost.then(() => Promise.reject(new Error('The local Temporal server stopped.'))),
  ]);
  state = 'draining';
  log.info(`Draining: activities in progress have ${graceSeconds} s to finish`);
}
