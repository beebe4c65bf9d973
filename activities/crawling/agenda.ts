import { chunked } from '../../core/collections.js';
import { type Policy, policyOf } from '../../core/endpoints.js';
import type { Settings } from '../../core/settings.js';
import { getJsonObject, type ObjectKey, putJsonObject } from '../../core/store/objects.js';
import { openStore } from '../../core/store/store.js';
import type { Block } from '../../datasets/overpass/blocks.js';
import type { Errand } from './fetch.js';

const BLOCKS_PER_PAGE = 100;
const DEFAULT_ATTEMPTS = 8;

/** What a crawl has left to fetch, from where, and under which rules. */
export interface Agenda extends Pick<Errand, 'store' | 'source'> {
  policy: Policy;
  attempts: number;
  pages: { key: ObjectKey<Block[][]>; count: number };
  done: number;
  total: number;
}

export async function agendaOf(
  settings: Settings,
  source: Errand['source'],
  { left, total, isRecurring }: { left: Block[]; total: number; isRecurring?: boolean },
): Promise<Agenda> {
  const { store } = settings;
  const pages = chunked(left, BLOCKS_PER_PAGE);
  return {
    store,
    source,
    policy: policyOf(source.url, settings, isRecurring),
    attempts: settings.requestAttempts ?? DEFAULT_ATTEMPTS,
    pages: {
      key: await putJsonObject(await openStore(store), 'agenda', pages),
      count: pages.length,
    },
    done: total - left.length,
    total,
  };
}

export async function readPage(
  input: Pick<Agenda, 'store' | 'pages'> & { page: number },
): Promise<Block[]> {
  return (await getJsonObject(await openStore(input.store), input.pages.key))[input.page];
}
