/** Asks Overpass for one block, and enters the result in the ledger. */
import type { Remote } from '../../core/remote.js';
import type { Store } from '../../core/store/store.js';
import { type Answer, type Exchanges, quotable, type Setback, setbackOf } from '../exchange.js';
import type { Tag } from '../osm/selection.js';
import type * as tasks from '../osm/tasks.js';
import { type Block, MAX_SPLITS, quartersOf } from './blocks.js';
import { Ledger } from './ledger.js';
import { lackIn, type Lacks, queryFor } from './query.js';
import { complaintIn } from './reply.js';

export interface OverpassSource {
  region: string;
  url: string;
  portTag?: Tag;
  timeoutSeconds: number;
  crawl: string;
}

/** A block is done, or is replaced by others. */
export type Success = { kind: 'done' } | { kind: 'replaced'; blocks: Block[] };

/** The server queues a request for up to 15 s before its own time limit starts. */
const patienceFor = (timeout: number): number => timeout + Math.min(30, timeout);

/** How long /api/status says it is until a slot is free. */
export function slotWaitIn(status: string): number | undefined {
  if (/^[1-9]\d* slots? available now/m.test(status)) return undefined;
  const waits = [...status.matchAll(/^Slot available after: .*, in (\d+) seconds/gm)];
  return waits.length > 0 ? Math.min(3600, ...waits.map(([, n]) => Number(n))) : undefined;
}

export class OverpassClient {
  private readonly ledger: Ledger;

  constructor(
    private readonly store: Store,
    private readonly source: OverpassSource,
    private readonly exchanges: Exchanges,
    private readonly threads: Remote<typeof tasks>,
  ) {
    this.ledger = new Ledger(store, source);
  }

  async fetch(block: Block, failures: number): Promise<Success | Setback> {
    const result = await this.ask(block);
    if (result.kind === 'busy')
      return { ...result, seconds: result.seconds ?? (await this.hint()) };
    // A hang or a cut is usually the network's doing, but one that recurs may be the block's size.
    const recurs = result.kind === 'failed' && result.mayBeTooLarge && failures >= 2;
    return recurs && block.splits < 2 ? this.split(block, result.reason) : result;
  }

  private async ask(block: Block): Promise<Success | Setback> {
    const { url, portTag, timeoutSeconds, crawl } = this.source;
    const entry = await this.ledger.entryOf(block);
    if (entry && 'isSplit' in entry) return { kind: 'replaced', blocks: quartersOf(block) };
    if (entry?.crawl === crawl) return { kind: 'done' };

    const known = entry?.fingerprint;
    const lacks = (await this.ledger.openCrawl())?.lacks ?? {};
    const data = queryFor({ box: block.box, portTag, timeoutSeconds, lacks, known });
    const startedAt = Date.now();
    const answer = await this.exchanges.send(url, patienceFor(timeoutSeconds), {
      method: 'POST',
      body: new URLSearchParams({ data }),
    });
    if ('kind' in answer) return answer;
    if (answer.status !== 200) return setbackOf(url, answer, complaintIn(textOf(answer)));

    const seconds = (Date.now() - startedAt) / 1000;
    const { body } = answer;
    const store = this.store.location;
    const reading = await this.threads.storeReply({ store, body, block, portTag, known });
    switch (reading.kind) {
      case 'complaint':
        return this.heed(reading.text, block, lacks);
      case 'crowded':
        return this.split(block, 'too many elements');
      case 'truncated':
        return { kind: 'failed', reason: 'the reply is truncated', mayBeTooLarge: true };
    }
    const timestamp = new Date(Date.parse(reading.timestamp ?? '') || startedAt).toISOString();
    const fetched = 'reply' in reading ? { ...reading.reply, bytes: body.length, seconds } : entry;
    if (fetched) await this.ledger.enter(block, { ...fetched, crawl, timestamp });
    return { kind: 'done' };
  }

  private async heed(text: string, block: Block, lacks: Lacks): Promise<Success | Setback> {
    const reason = quotable(text);
    if (/Query timed out|out of memory/.test(text)) return this.split(block, reason);
    if (text.includes('rate_limited')) return { kind: 'busy', reason };
    // The server remembers a repeated query for as long as its declared time limit.
    if (text.includes('duplicate_query')) {
      return { kind: 'busy', reason, seconds: this.source.timeoutSeconds };
    }
    const lack = lackIn(text);
    if (lack && !lacks[lack]) {
      await this.ledger.amendCrawl({ lacks: { ...lacks, [lack]: true } });
      return { kind: 'replaced', blocks: [block] };
    }
    return { kind: 'failed', reason };
  }

  private async split(block: Block, reason: string): Promise<Success | Setback> {
    if (block.splits >= MAX_SPLITS) return { kind: 'failed', reason };
    await this.ledger.enter(block, { isSplit: true });
    return { kind: 'replaced', blocks: quartersOf(block) };
  }

  /** Only a hint: a host may hide several servers, and many have no status page. */
  private async hint(): Promise<number | undefined> {
    const url = this.source.url.replace(/\/interpreter(?=\?|$)/, '/status');
    if (url === this.source.url) return undefined;
    const answer = await this.exchanges.send(url, 10);
    return 'kind' in answer ? undefined : slotWaitIn(textOf(answer));
  }
}

function textOf({ body }: Answer): string {
  return new TextDecoder().decode(body.subarray(0, 20_000));
}
