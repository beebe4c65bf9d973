/** What a region's crawls have learnt of each block. It outlasts runs, and Temporal itself. */
import { randomUUID } from 'node:crypto';
import pMap from 'p-map';
import { currentManifest } from '../../core/store/manifest.js';
import { readRecord, writeRecord } from '../../core/store/objects.js';
import { unlessDamaged } from '../../core/store/references.js';
import { recipeHash } from '../../core/store/steps.js';
import type { Store } from '../../core/store/store.js';
import type { Tag } from '../osm/selection.js';
import { type Block, quartersOf } from './blocks.js';
import { filtersFor, type Lacks } from './query.js';
import type { StoredReply } from './reply.js';

export interface Fetched extends StoredReply {
  /** The last crawl that fetched the block, or found it unchanged. */
  crawl: string;
  /** The time of the server's map, as of that crawl. */
  timestamp: string;
  bytes: number;
  seconds: number;
}

type Entry = Fetched | { isSplit: true };

export interface Leaf {
  block: Block;
  fetched?: Fetched;
}

export interface CrawlRecord {
  id: string;
  /** The snapshot that was current when the crawl began. */
  follows?: string;
  finishedAt?: number;
  lacks?: Lacks;
}

/** A finished crawl that is never published must not stand in for tomorrow's. */
const KEEPS_FOR_MS = 12 * 3600_000;

export class Ledger {
  private readonly folder: string;
  private readonly subject: unknown;

  constructor(
    private readonly store: Store,
    readonly source: { region: string; url: string; portTag?: Tag },
  ) {
    const { region, url, portTag } = source;
    this.folder = `regions/${region}/overpass`;
    this.subject = [url, filtersFor('node', portTag), filtersFor('way', portTag), portTag?.key];
  }

  /** The crawl that a run would carry on with: one that is not yet published. */
  async openCrawl(): Promise<CrawlRecord | undefined> {
    const crawl = await this.read<CrawlRecord>(`${this.folder}/crawl.json`);
    const isFresh = Date.now() - (crawl?.finishedAt ?? Infinity) < KEEPS_FOR_MS;
    return isFresh && crawl?.follows === (await this.currentSnapshot()) ? crawl : undefined;
  }

  async beginCrawl(): Promise<CrawlRecord> {
    const crawl = { id: randomUUID(), follows: await this.currentSnapshot() };
    await writeRecord(this.store, `${this.folder}/crawl.json`, crawl);
    return crawl;
  }

  async amendCrawl(change: Partial<CrawlRecord>): Promise<void> {
    const crawl = await this.openCrawl();
    if (crawl) await writeRecord(this.store, `${this.folder}/crawl.json`, { ...crawl, ...change });
  }

  /** A block whose reply has gone from the store counts as never fetched. */
  async entryOf(block: Block): Promise<Entry | undefined> {
    const entry = await this.read<Entry>(this.keyOf(block));
    if (!entry || 'isSplit' in entry) return entry;
    const present = await Promise.all([entry.own, entry.shared].map((key) => this.store.has(key)));
    return present.every(Boolean) ? entry : undefined;
  }

  enter(block: Block, entry: Entry): Promise<void> {
    return writeRecord(this.store, this.keyOf(block), entry);
  }

  /** The blocks, each replaced by its quarters as far as it was ever split. */
  async leavesOf(blocks: Block[]): Promise<Leaf[]> {
    const descend = async (block: Block): Promise<Leaf[]> => {
      const entry = await this.entryOf(block);
      if (entry && 'isSplit' in entry) return this.leavesOf(quartersOf(block));
      return [{ block, fetched: entry }];
    };
    return (await pMap(blocks, descend, { concurrency: 16 })).flat();
  }

  private keyOf({ box }: Block): string {
    return `${this.folder}/blocks/${recipeHash('overpass', [this.subject, box])}.json`;
  }

  private async currentSnapshot(): Promise<string | undefined> {
    return (await currentManifest(this.store, this.source.region))?.id;
  }

  /** A damaged record costs one more request, not the run. */
  private read<T>(key: string): Promise<T | undefined> {
    return readRecord<T>(this.store, key).catch(unlessDamaged);
  }
}
