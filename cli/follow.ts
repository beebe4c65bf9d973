import { log } from '../infra/log.js';
import { runToEnd } from '../worker/follow.js';
import type { Job, ResultOf, WorkflowName } from '../worker/jobs.js';
import { Interrupted } from './exit.js';
import { ProgressDisplay } from './progress.js';

/** Runs the job with its progress on stderr. Ctrl-C leaves it open, and says how to resume. */
export async function follow<Name extends WorkflowName>(job: Job<Name>): Promise<ResultOf<Name>> {
  const display = new ProgressDisplay();
  const interruption = new AbortController();
  for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => interruption.abort());
  try {
    return await runToEnd(job, {
      signal: interruption.signal,
      onStatus: (status) => display.update(status),
      onStart: ({ link, workflowId, isAttached }) => {
        const verb = isAttached ? 'Carrying on with' : 'Started';
        log.info({ link, workflowId }, `${verb} the ${job.title}: ${link ?? workflowId}`);
      },
    });
  } catch (error) {
    if (!interruption.signal.aborted) throw error;
    throw new Interrupted(
      `Interrupted. Run the same command to carry on, or end the run with \`esle cancel --name ${job.settings.name}\`.`,
    );
  } finally {
    display.clear();
  }
}
