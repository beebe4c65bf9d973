import { WorkflowNotFoundError } from '@temporalio/client';
import { claimForMaintenance, type JobClaim, type Maintenance } from '../core/store/claims.js';
import type { Store } from '../core/store/store.js';
import { connectToCluster, HISTORY_DAYS } from './cluster.js';

/** A job that this Temporal does not know may be running on another, so only age ends its claim. */
async function hasEnded(
  store: string,
  { workflowId, runId, startedAt }: JobClaim,
): Promise<boolean> {
  await using cluster = await connectToCluster(store);
  const { workflow } = cluster.client;
  try {
    let { status } = await workflow.getHandle(workflowId, runId).describe();
    if (status.name === 'CONTINUED_AS_NEW')
      ({ status } = await workflow.getHandle(workflowId).describe());
    return status.name !== 'RUNNING';
  } catch (error) {
    if (!(error instanceof WorkflowNotFoundError)) throw error;
    return Date.now() - Date.parse(startedAt) > HISTORY_DAYS * 86_400_000;
  }
}

/** Temporal is asked only about the claims that are found, so an idle store needs none. */
export function maintain(store: Store): Promise<Maintenance> {
  return claimForMaintenance(store, (claim) => hasEnded(store.location, claim));
}
