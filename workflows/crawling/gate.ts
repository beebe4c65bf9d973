/**
 * One gate for each endpoint, shared by every run and worker. Temporal's rate limits do not bound
 * concurrency, so the gate makes each request itself and signals the result back. A crawl that dies
 * therefore holds no permit.
 */
import {
  condition,
  continueAsNew,
  defineSignal,
  getExternalWorkflowHandle,
  setCurrentDetails,
  setHandler,
  workflowInfo,
} from '@temporalio/workflow';
import type { Errand, Outcome } from '../../activities/crawling/fetch.js';
import type { Policy } from '../../core/endpoints.js';
import type { Usage } from '../../datasets/exchange.js';
import { causeOf } from '../operations/failures.js';
import { on } from '../queues.js';

export interface Ticket {
  id: string;
  from: { workflowId: string; runId: string };
  policy: Policy;
  summary: string;
  errand: Errand;
}

export interface Wait {
  until: number;
  reason: string;
}

export type Verdict =
  | Outcome['result']
  | ({ kind: 'wait' } & Wait)
  | { kind: 'fatal'; type?: string | null; message: string };

interface GateState {
  queue: Ticket[];
  spent: Usage & { day: number };
  hold?: Wait;
}

export const enqueue = defineSignal<[Ticket]>('enqueue');
export const answer = defineSignal<[id: string, verdict: Verdict]>('answer');

const DAY_MS = 86_400_000;

/** Far below the server's own limit, so that a worker replays it in well under a second. */
export const isHistoryLong = (): boolean =>
  workflowInfo().historyLength > 2000 || workflowInfo().continueAsNewSuggested;

class Gate {
  readonly inFlight = new Set<Ticket>();

  constructor(readonly state: GateState) {}

  get canAdmit(): boolean {
    const next = this.state.queue.at(0);
    // The strictest of the runs sets the limit for all.
    return (
      !!next && [next, ...this.inFlight].every((t) => this.inFlight.size < t.policy.concurrency)
    );
  }

  enqueue(ticket: Ticket): void {
    const isKnown = [...this.state.queue, ...this.inFlight].some(({ id }) => id === ticket.id);
    if (!isKnown) this.state.queue.push(ticket);
  }

  async admit(ticket: Ticket): Promise<void> {
    const wait = this.waitFor(ticket.policy);
    this.inFlight.add(ticket);
    const verdict: Verdict = wait ? { kind: 'wait', ...wait } : await this.perform(ticket);
    const { workflowId, runId } = ticket.from;
    await getExternalWorkflowHandle(workflowId, runId)
      .signal(answer, ticket.id, verdict)
      .catch(() => undefined); // The crawl has been cancelled.
    this.inFlight.delete(ticket);
  }

  private get spentToday(): GateState['spent'] {
    const day = Math.floor(Date.now() / DAY_MS);
    if (this.state.spent.day !== day) this.state.spent = { day, requests: 0, bytes: 0 };
    return this.state.spent;
  }

  private waitFor({ budget, endpoint }: Policy): Wait | undefined {
    const { day, requests, bytes } = this.spentToday;
    const limit =
      (requests >= (budget.requests ?? Infinity) && `${budget.requests} requests`) ||
      (budget.bytes && bytes >= budget.bytes && `${budget.bytes / 1e6} MB`);
    if (limit) {
      return { until: (day + 1) * DAY_MS, reason: `today's ${limit} for ${endpoint} are spent` };
    }
    const { hold } = this.state;
    return hold && hold.until > Date.now() ? hold : undefined;
  }

  private async perform({ errand, policy, summary }: Ticket): Promise<Verdict> {
    // Charged ahead, so that requests side by side cannot overdraw the budget.
    this.spentToday.requests++;
    try {
      const { result, usage } = await on('crawl', summary).fetchBlock({ errand, policy });
      const spent = this.spentToday;
      spent.requests += usage.requests - 1;
      spent.bytes += usage.bytes;
      setCurrentDetails(`Today: ${spent.requests} requests, ${Math.round(spent.bytes / 1e6)} MB`);
      if (result.kind === 'busy' || (result.kind === 'failed' && result.seconds)) {
        const rest = result.kind === 'busy' ? policy.restSeconds : 0;
        const until = Date.now() + 1000 * Math.max(rest, result.seconds ?? 0);
        if (until > (this.state.hold?.until ?? 0))
          this.state.hold = { until, reason: result.reason };
      }
      return result;
    } catch (error) {
      return { kind: 'fatal', ...causeOf(error) };
    }
  }
}

/** Ends after a day with no request, when it has nothing left to remember. */
export async function gate(
  state: GateState = { queue: [], spent: { day: 0, requests: 0, bytes: 0 } },
): Promise<void> {
  const door = new Gate(state);
  setHandler(enqueue, (ticket) => door.enqueue(ticket));
  while (!isHistoryLong()) {
    const isIdle = (): boolean => door.inFlight.size + state.queue.length === 0;
    if (isIdle() && !(await condition(() => !isIdle(), DAY_MS))) return;
    await condition(() => door.canAdmit || isIdle());
    const next = door.canAdmit && state.queue.shift();
    if (next) void door.admit(next);
  }
  await condition(() => door.inFlight.size === 0);
  await continueAsNew<typeof gate>(state);
}
