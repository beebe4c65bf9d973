/** The standing workers of a cluster, as against those that a command brings along for its own job. */
import { hostname } from 'node:os';
import type { Client } from '@temporalio/client';
import proto from '@temporalio/proto';
import type { Queue } from '../activities/index.js';
import type { Cluster } from './cluster.js';
import { WORKFLOW_QUEUE } from './jobs.js';

export const QUEUES: readonly Queue[] = ['crawl', 'cpu', 'gpu'];

const FLEET_PREFIX = 'esle-worker:';
/** A worker's long poll lasts about a minute, and Temporal lists a dead one for five. */
const POLLER_FRESH_SECONDS = 75;
const { TaskQueueType } = proto.temporal.api.enums.v1;

export const fleetIdentity = (): string => `${FLEET_PREFIX}${process.pid}@${hostname()}`;

type Poller = proto.temporal.api.taskqueue.v1.IPollerInfo;

/** Those of the queues that have no such poller. The workflows' queue is judged by its workflows. */
async function lacking(
  client: Client,
  queues: readonly Queue[],
  counts: (poller: Poller) => boolean,
): Promise<Queue[]> {
  const described = await Promise.all(
    queues.map((name) =>
      client.workflowService.describeTaskQueue({
        namespace: client.options.namespace,
        taskQueue: { name },
        taskQueueType:
          name === WORKFLOW_QUEUE
            ? TaskQueueType.TASK_QUEUE_TYPE_WORKFLOW
            : TaskQueueType.TASK_QUEUE_TYPE_ACTIVITY,
      }),
    ),
  );
  return queues.filter((_, i) => !described[i].pollers.some(counts));
}

/** Those of the queues that no worker has polled lately. */
export function unpolled(client: Client, queues: Queue[]): Promise<Queue[]> {
  return lacking(
    client,
    queues,
    ({ lastAccessTime }) =>
      Date.now() / 1000 - Number(lastAccessTime?.seconds) < POLLER_FRESH_SECONDS,
  );
}

/**
 * A laptop that starts a run must not take work from the fleet's GPUs. A busy queue may go unpolled
 * for hours, but workflows are always polled, so that is the sign of a whole fleet.
 */
export async function queuesToServe({ client, isLocal }: Cluster): Promise<readonly Queue[]> {
  if (isLocal) return QUEUES;
  const unserved = await lacking(client, QUEUES, ({ identity }) =>
    Boolean(identity?.startsWith(FLEET_PREFIX)),
  );
  return unserved.includes(WORKFLOW_QUEUE) ? unserved : [];
}
