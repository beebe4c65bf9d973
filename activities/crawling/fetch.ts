import type { Policy } from '../../core/endpoints.js';
import { openStore } from '../../core/store/store.js';
import { Exchanges, type Setback, type Usage } from '../../datasets/exchange.js';
import type { Cutter } from '../../datasets/osm/extract.js';
import type { Block } from '../../datasets/overpass/blocks.js';
import {
  OverpassClient,
  type OverpassSource,
  type Success,
} from '../../datasets/overpass/fetch.js';
import { fetchSheet, type Sheet, type TileSource } from '../../datasets/tiles/fetch.js';
import { lock } from '../../infra/lock.js';

export interface Errand {
  store: string;
  source: OverpassSource | TileSource;
  block: Block;
  /** How often the block has failed so far. */
  failures: number;
}

export interface Outcome {
  result: Success | Setback;
  usage: Usage;
}

/** What the server does wrong is a result, not an error: the workflow decides when to try again. */
export async function fetchBlock(
  { errand, policy }: { errand: Errand; policy: Policy },
  threads: Cutter['threads'],
  signal: AbortSignal,
): Promise<Outcome> {
  // Each local store has a Temporal of its own, and so a gate of its own. This keeps them in line.
  using _ = policy.concurrency === 1 ? await lock(`endpoint ${policy.endpoint}`) : undefined;
  const { source, block, failures } = errand;
  const store = await openStore(errand.store);
  const exchanges = new Exchanges(signal);
  const result = await ('crawl' in source
    ? new OverpassClient(store, source, exchanges, threads).fetch(block, failures)
    : fetchSheet(store, source, exchanges, block as Block & Sheet));
  return { result, usage: exchanges.usage };
}
