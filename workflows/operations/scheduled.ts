import { executeChild } from '@temporalio/workflow';
import type { StartOptions } from '../../worker/jobs.js';

/**
 * What a schedule starts. Temporal appends the time to the ids of scheduled workflows, so the job
 * runs as a child under its usual id: then it cannot overlap one started by hand, and `status`,
 * `cancel` and the rest find it.
 */
export async function scheduled(workflow: string, options: StartOptions): Promise<unknown> {
  try {
    return await executeChild(workflow, options);
  } catch (error) {
    if ((error as Error).name !== 'WorkflowExecutionAlreadyStartedError') throw error;
    return { skipped: `${options.workflowId} is in progress` };
  }
}
