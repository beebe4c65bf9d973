import {
  condition,
  getExternalWorkflowHandle,
  isCancellation,
  ParentClosePolicy,
  setHandler,
  startChild,
  uuid4,
  workflowInfo,
} from '@temporalio/workflow';
import type { Errand } from '../../activities/crawling/fetch.js';
import type { Policy } from '../../core/endpoints.js';
import { answer, enqueue, gate, type Ticket, type Verdict } from './gate.js';

/** A ticket is sent again this often, in case someone has terminated the gate. */
const REMIND_AFTER = '15 minutes';

/** A workflow's way to the gate of an endpoint, which it starts if none is running. */
export class GateClient {
  private readonly verdicts = new Map<string, Verdict>();

  constructor(private readonly policy: Policy) {
    setHandler(answer, (id, verdict) => void this.verdicts.set(id, verdict));
  }

  async ask(errand: Errand, summary: string): Promise<Verdict> {
    const { workflowId, runId } = workflowInfo();
    const { policy } = this;
    const ticket = { id: uuid4(), from: { workflowId, runId }, policy, summary, errand };
    for (;;) {
      await this.send(ticket);
      await condition(() => this.verdicts.has(ticket.id), REMIND_AFTER);
      const verdict = this.verdicts.get(ticket.id);
      if (verdict) return verdict;
    }
  }

  private async send(ticket: Ticket): Promise<void> {
    const { endpoint } = this.policy;
    const workflowId = `esle-gate-${endpoint}`;
    try {
      await getExternalWorkflowHandle(workflowId).signal(enqueue, ticket);
    } catch (error) {
      if (isCancellation(error)) throw error;
      await startChild(gate, {
        workflowId,
        parentClosePolicy: ParentClosePolicy.ABANDON,
        staticSummary: `requests to ${endpoint}`,
      }).catch((error: unknown) => {
        if ((error as Error).name !== 'WorkflowExecutionAlreadyStartedError') throw error;
      });
      await this.send(ticket);
    }
  }
}
