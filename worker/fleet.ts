/** The standing workers of a cluster, as against those that a command brings along for its own job. */
import { hostname } from 'node:os';
import proto from '@temporalio/proto';
import type { Queue } from '../activities/index.js';
import type { Cluster } from './cluster.js';
import { WORKFLOW_QUEUE } from './jobs.js';

export const QUEUES: readonly Queue[] = ['crawl', 'cpu', 'gpu'];

const FLEET_PREFIX = 'esle-worker:';
const { TASK_QUEUE_TYPE_WORKFLOW: WORKFLOWS, TASK_QUEUE_TYPE_ACTIVITY: ACTIVITIES } =
  proto.temporal.api.enums.v1.TaskQueueType;

export const fleetIdentity = (): string => `${FLEET_PREFIX}${process.pid}@${hostname()}`;

/**
 * A laptop that starts a run must not take work from the fleet's GPUs. A busy queue may go unpolled
 * for hours, but workflows are always polled, so that is the sign of a whole fleet.
 */
export async function queuesToServe({ client, isLocal }: Cluster): Promise<readonly Queue[]> {
  if (isLocal) return QUEUES;
  const isServed = async (
    name: Queue,
    taskQueueType: typeof WORKFLOWS | typeof ACTIVITIES,
  ): Promise<boolean> => {
    const { pollers } = await client.workflowService.describeTaskQueue({
      namespace: client.options.namespace,
      taskQueue: { name },
      taskQueueType,
    });
    return pollers.some(({ identity }) => identity?.startsWith(FLEET_PREFIX));
  };
  if (await isServed(WORKFLOW_QUEUE, WORKFLOWS)) return [];
  const served = await Promise.all(QUEUES.map((queue) => isServed(queue, ACTIVITIES)));
  return QUEUES.filter((_, i) => !served[i]);
}
