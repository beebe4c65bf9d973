/** Fetches a crawl's blocks, a page at a time, and continues as new to keep its history short. */
import {
  ApplicationFailure,
  condition,
  continueAsNew,
  defineSignal,
  setCurrentDetails,
  setHandler,
  sleep,
  upsertMemo,
} from '@temporalio/workflow';
import type { Agenda } from '../../activities/crawling/agenda.js';
import type { Setback } from '../../datasets/exchange.js';
import type { Block } from '../../datasets/overpass/blocks.js';
import { on } from '../queues.js';
import { setPaused } from '../stages.js';
import { GateClient } from './gate-client.js';
import { isHistoryLong } from './gate.js';
import { type CrawlProgress, describeBlock, describeCrawl, failureOf } from './progress.js';

export const retryFailed = defineSignal('retryFailed');

interface Task {
  block: Block;
  failures: number;
}

interface Position {
  page: number;
  queue: Task[];
  /** Setbacks since the last success. */
  streak: number;
  isPaused: boolean;
  progress: CrawlProgress;
}

/** Past these the fault is the server's or the URL's, not some block's. */
const MAX_FAILED_BLOCKS = 100;
const MAX_FALSE_STARTS = { unreachable: 5, rejected: 5, failed: 16 };

class Crawler {
  private readonly gate: GateClient;
  private inFlight = 0;

  constructor(
    private readonly agenda: Agenda,
    readonly at: Position,
  ) {
    this.gate = new GateClient(agenda.policy);
    setHandler(setPaused, (isPaused) => {
      at.isPaused = isPaused;
      this.show();
    });
    setHandler(retryFailed, () => {
      for (const { block } of at.progress.failed.splice(0)) at.queue.push({ block, failures: 0 });
      this.show();
    });
    this.show();
  }

  /** Takes tasks until none is left, nor can come of those that other lanes have. */
  async lane(): Promise<void> {
    const { at } = this;
    while (!isHistoryLong()) {
      await condition(() => !at.isPaused && (at.queue.length > 0 || this.inFlight === 0));
      const task = at.queue.shift();
      if (!task && this.inFlight === 0) return;
      if (!task) continue;
      this.inFlight++;
      await this.attempt(task);
      this.inFlight--;
      this.show();
    }
  }

  private async attempt(task: Task): Promise<void> {
    const { queue, progress } = this.at;
    const { store, source } = this.agenda;
    const verdict = await this.gate.ask({ store, source, ...task }, describeBlock(task.block));
    switch (verdict.kind) {
      case 'fatal':
        throw ApplicationFailure.nonRetryable(verdict.message, verdict.type);
      case 'done':
        progress.done++;
        this.at.streak = 0;
        return;
      case 'replaced':
        progress.total += verdict.blocks.length - 1;
        queue.unshift(...verdict.blocks.map((block) => ({ block, failures: 0 })));
        return;
      case 'wait':
        queue.unshift(task);
        return this.rest(verdict.until, verdict.reason);
      default:
        return this.recover(task, verdict);
    }
  }

  /** The block goes to the back of the queue, so that it never holds up the others. */
  private async recover({ block, failures }: Task, { kind, reason }: Setback): Promise<void> {
    const { at } = this;
    const { progress } = at;
    const { attempts, policy, source } = this.agenda;
    progress.retries++;
    progress.lastSetback = reason;
    if (kind === 'busy') return void at.queue.push({ block, failures });

    if (++at.streak >= MAX_FALSE_STARTS[kind] && progress.done === 0) {
      const message = `${source.url} gave no usable reply to ${at.streak} requests: ${reason}`;
      throw ApplicationFailure.nonRetryable(message, 'InputError');
    }
    // An outage is waited out, however long it lasts.
    if (kind !== 'unreachable') failures++;
    if (kind === 'rejected' || failures >= attempts) {
      progress.failed.push({ block, reason });
      if (progress.failed.length >= MAX_FAILED_BLOCKS) this.fail();
      return;
    }
    at.queue.push({ block, failures });
    const seconds = policy.restSeconds * Math.min(15, 2 ** (at.streak - 3));
    await this.rest(Date.now() + 1000 * seconds, reason);
  }

  private async rest(until: number, reason: string): Promise<void> {
    this.at.progress.waiting = { until, reason };
    this.show();
    const summary = `until ${new Date(until).toISOString()}`;
    await sleep(Math.max(1, until - Date.now()), { summary });
    this.at.progress.waiting = undefined;
  }

  fail(): never {
    this.show();
    throw ApplicationFailure.nonRetryable(failureOf(this.at.progress), 'GateError');
  }

  private show(): void {
    upsertMemo({ progress: this.at.progress });
    setCurrentDetails(describeCrawl(this.at.progress, this.at.isPaused));
  }
}

export async function fetchBlocks(agenda: Agenda, position?: Position): Promise<void> {
  const { store, pages, policy, done, total } = agenda;
  const progress = { done, total, doneBefore: done, startedAt: Date.now(), retries: 0, failed: [] };
  const at: Position = position ?? { page: 0, queue: [], streak: 0, isPaused: false, progress };
  const crawler = new Crawler(agenda, at);

  while (at.queue.length > 0 || at.page < pages.count) {
    if (isHistoryLong()) await continueAsNew<typeof fetchBlocks>(agenda, at);
    if (at.queue.length === 0) {
      const blocks = await on('crawl', 'List more blocks').readPage({
        store,
        pages,
        page: at.page++,
      });
      at.queue.push(...blocks.map((block) => ({ block, failures: 0 })));
    }
    await Promise.all(Array.from({ length: policy.concurrency }, () => crawler.lane()));
  }
  if (at.progress.failed.length > 0) crawler.fail();
}
