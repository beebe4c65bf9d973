/** The two ends of an Overpass crawl: what to fetch, and what to make of the replies. */
import { chunked } from '../../core/collections.js';
import { CorruptionError, InputError } from '../../core/errors.js';
import { formatBox } from '../../core/map/box.js';
import { rangeOver } from '../../core/map/tiles.js';
import { putJsonObject, sha256 } from '../../core/store/objects.js';
import { once } from '../../core/store/steps.js';
import { openStore } from '../../core/store/store.js';
import { DEFAULT_TIMEOUT_SECONDS } from '../../datasets/exchange.js';
import { type Cutter, inParallel, sealYields } from '../../datasets/osm/extract.js';
import { portTagOf } from '../../datasets/osm/selection.js';
import { blocksOver } from '../../datasets/overpass/blocks.js';
import { type Fetched, Ledger } from '../../datasets/overpass/ledger.js';
import { makeScratch } from '../../infra/cache.js';
import { storeCut } from '../crawl.js';
import type { Crawl, Inputs, Report, Run } from '../types.js';
import { type Agenda, agendaOf } from './agenda.js';
import type { Survey } from './survey.js';

export interface OverpassOrder extends Run {
  inputs: Inputs;
  url: string;
  isRecurring: boolean;
}

const sourceOf = ({
  settings,
  url,
}: Pick<OverpassOrder, 'settings' | 'url'>): Ledger['source'] => ({
  region: settings.name,
  url,
  portTag: portTagOf(settings.ports),
});

export async function ledgerOf(order: Pick<OverpassOrder, 'settings' | 'url'>): Promise<Ledger> {
  return new Ledger(await openStore(order.settings.store), sourceOf(order));
}

export async function listBlocks(order: OverpassOrder, { tiles }: Survey): Promise<Agenda> {
  const { settings, isRecurring } = order;
  const ledger = await ledgerOf(order);
  const { id } = (await ledger.openCrawl()) ?? (await ledger.beginCrawl());
  const leaves = await ledger.leavesOf(blocksOver(tiles));
  const left = leaves.filter(({ fetched }) => fetched?.crawl !== id).map(({ block }) => block);
  if (left.length > 0) await ledger.amendCrawl({ finishedAt: undefined });
  const timeoutSeconds = settings.requestTimeout ?? DEFAULT_TIMEOUT_SECONDS;
  const source = { ...sourceOf(order), timeoutSeconds, crawl: id };
  return agendaOf(settings, source, { left, total: leaves.length, isRecurring });
}

function notesOn(replies: Fetched[], lacksAreas?: boolean): string[] {
  return [
    lacksAreas &&
      'Overpass: the server has no areas, so one that encloses the whole region is missed.',
    replies.some(({ fingerprint }) => !fingerprint) &&
      'Overpass: the server keeps no metadata, so a refresh must fetch every block again.',
  ].filter((note) => typeof note === 'string');
}

/**
 * All replies are cut together, as one extract would be. So an area that crosses one block reaches
 * the shards of the blocks that it encloses, whose own replies could not hold it.
 */
export async function cutReplies(
  order: OverpassOrder,
  { tiles, coverage }: Survey,
  threads: Cutter['threads'],
  report: Report,
): Promise<Crawl> {
  const store = await openStore(order.settings.store);
  const ledger = await ledgerOf(order);
  const replies = (await ledger.leavesOf(blocksOver(tiles))).map(({ block, fetched }) => {
    if (fetched) return fetched;
    throw new CorruptionError(`The reply for ${formatBox(block.box)} is missing from the store.`);
  });
  // An element that was edited while we crawled is taken as it was last seen.
  const newestFirst = replies.toSorted((a, b) => b.timestamp.localeCompare(a.timestamp));
  const { portTag } = sourceOf(order);
  const content = replies.map(({ own, shared }) => [own, shared]);

  const cut = await once(store, 'crawl', [content, tiles, portTag], async () => {
    await using scratch = await makeScratch();
    const job = { store: store.location, scratch: scratch.path };
    const cutter: Cutter = {
      threads,
      onProgress: (share) =>
        report({ done: share * tiles.length, total: tiles.length, unit: 'shards' }),
    };
    const yields = await inParallel(
      [
        newestFirst.map(({ shared }) => shared),
        ...chunked(
          replies.map(({ own }) => own),
          4,
        ),
      ],
      (keys) => threads.harvestReplies({ ...job, keys, tiles: rangeOver(coverage.reach), portTag }),
      cutter,
      [0, 0.7],
    );
    return await storeCut(store, await sealYields(yields, { ...job, tiles }, cutter), portTag);
  });

  const { finishedAt = Date.now(), lacks } = (await ledger.openCrawl()) ?? {};
  // A server answers for any place, even one that it never loaded.
  const isEmpty = cut.tally.elements === 0;
  // Where checking again is cheap, a run that is gated or rolled back must not pin these replies.
  const isWorthKeeping = !!order.settings.until || replies.some(({ fingerprint }) => !fingerprint);
  await ledger.amendCrawl({ finishedAt: isWorthKeeping && !isEmpty ? finishedAt : 0 });
  if (isEmpty) {
    throw new InputError(
      `${order.url} has no map features in or near ${formatBox(coverage.box)}. ` +
        'Check that its data covers the area, and that the order is W,S,E,N.',
    );
  }
  const { timestamp } = newestFirst[replies.length - 1];
  return {
    source: {
      location: order.url,
      sha256: sha256(JSON.stringify(content)),
      timestamp,
      timestampFrom: 'header',
      ...cut.tally,
    },
    coverage,
    shards: await putJsonObject(store, 'shards', cut.shards),
    ports: cut.ports,
    notes: notesOn(replies, lacks?.areas),
  };
}
