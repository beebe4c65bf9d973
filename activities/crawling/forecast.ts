/** What a run would have to do, worked out without a request to a map server or a write to the store. */
import { stat } from 'node:fs/promises';
import { sum } from '../../core/collections.js';
import { type Budget, policyOf } from '../../core/endpoints.js';
import { InputError } from '../../core/errors.js';
import { isUrl } from '../../core/locations.js';
import { areaHolds } from '../../core/map/area.js';
import { type Box, formatBox, grow, WINDOW_METRES } from '../../core/map/box.js';
import { coverageOf } from '../../core/map/coverage.js';
import { cellsIn, estimateCells, type Grid, LATTICE } from '../../core/map/grids.js';
import { rangeOver, tileBox } from '../../core/map/tiles.js';
import type { Settings } from '../../core/settings.js';
import { currentManifest } from '../../core/store/manifest.js';
import { recalled } from '../../core/store/steps.js';
import { openStore } from '../../core/store/store.js';
import { blaming, fetchInput, hashFile } from '../../datasets/inputs.js';
import { inspectExtract, measureExtent } from '../../datasets/osm/extract.js';
import { portTagOf } from '../../datasets/osm/selection.js';
import { blocksOver } from '../../datasets/overpass/blocks.js';
import { xyzTilesIn } from '../../datasets/tiles/xyz.js';
import { makeScratch } from '../../infra/cache.js';
import { readInputs } from '../inputs.js';
import { Threads } from '../threads.js';
import type { Inputs, Run } from '../types.js';
import { ledgerOf } from './overpass.js';
import { survey, type Survey } from './survey.js';

interface Cost {
  requests: number;
  bytes: number;
  seconds: number;
}

interface Work extends Partial<Cost> {
  done: number;
  total: number;
  unit: 'blocks' | 'shards';
}

export interface Forecast extends Work {
  region: string;
  area: string;
  cells: number;
  shards: number;
  /** With --tiles: the cost of fetching them all. */
  tiles?: Cost;
  /** The current snapshot, and how long its run took from end to end. */
  previous?: { snapshot: string; seconds: number };
}

/** Guesses for work that has never been done here; docs/crawling.md says where they come from. */
const TYPICAL = {
  replyBytesPerCell: 8500,
  replyBytesPerSecond: 1e6,
  check: { bytes: 600 },
  tile: { bytes: 32_000, seconds: 0.05 },
  extractBytesPerSecond: 4e6,
};

/** Cells are counted exactly in this many tiles at most, and the rest are taken to be like them. */
const TILES_SAMPLED = 400;

function countCells({ tiles, area }: Survey, grid: Grid): number {
  const stride = Math.ceil(tiles.length / TILES_SAMPLED);
  const sample = tiles.filter((_, i) => i % stride === 0);
  const counts = sample.map((tile) => cellsIn(tile, grid).filter((c) => areaHolds(area, c)).length);
  return Math.round((sum(counts) * tiles.length) / sample.length);
}

/** Adds up the requests, and the nights spent waiting for a new day's budget. */
function totalOf(costs: Cost[], policy: { budget: Budget; concurrency: number }): Cost {
  const [requests, bytes, seconds] = (['requests', 'bytes', 'seconds'] as const).map((name) =>
    Math.ceil(sum(costs.map((cost) => cost[name]))),
  );
  const { requests: maxRequests = Infinity, bytes: maxBytes = Infinity } = policy.budget;
  const nights = Math.ceil(Math.max(requests / maxRequests, bytes / maxBytes)) - 1;
  return { requests, bytes, seconds: Math.max(seconds / policy.concurrency, 86_400 * nights) };
}

async function overpassWork(settings: Settings, url: string, { tiles }: Survey): Promise<Work> {
  const ledger = await ledgerOf({ settings, url });
  const leaves = await ledger.leavesOf(blocksOver(tiles));
  const crawl = await ledger.openCrawl();
  const left = leaves.filter(({ fetched }) => !crawl || fetched?.crawl !== crawl.id);

  const seen = leaves.filter(({ fetched }) => fetched);
  const cellsOf = ({ block }: (typeof leaves)[number]): number => estimateCells(block.box, LATTICE);
  const [bytes, seconds] = (['bytes', 'seconds'] as const).map((name) =>
    sum(seen.map(({ fetched }) => fetched?.[name] ?? 0)),
  );
  const perCell = bytes / sum(seen.map(cellsOf)) || TYPICAL.replyBytesPerCell;
  const perByte = seconds / bytes || 1 / TYPICAL.replyBytesPerSecond;
  const costs = left.map((leaf): Cost => {
    const size = leaf.fetched?.bytes ?? perCell * cellsOf(leaf);
    const sent = leaf.fetched?.fingerprint ? TYPICAL.check.bytes : size;
    return { requests: 1, bytes: sent, seconds: size * perByte };
  });
  const progress = { done: leaves.length - left.length, total: leaves.length };
  return { ...progress, unit: 'blocks', ...totalOf(costs, policyOf(url, settings)) };
}

async function extentOf(
  file: string,
  scratch: string,
): Promise<{ source: Box; isDeclared: boolean }> {
  const extract = await inspectExtract(file);
  if (extract.box) return { source: extract.box, isDeclared: true };
  await using pool = new Threads();
  const threads = pool.of('osm', new AbortController().signal);
  const extent = await measureExtent(
    extract,
    { file, scratch },
    { threads, onProgress: () => undefined },
  );
  return { source: grow(extent, WINDOW_METRES / 2), isDeclared: false };
}

async function examine(
  settings: Settings,
  draft: Run & { inputs: Inputs },
): Promise<[Survey, Work]> {
  const { osm = '', overpass } = settings;
  if (overpass || isUrl(osm)) {
    if (!draft.inputs.area && !draft.inputs.points) {
      throw new InputError(`A plan downloads no map, so it needs --bbox, --area or --points.`);
    }
    const found = await survey(draft);
    if (overpass) return [found, await overpassWork(settings, overpass, found)];
    return [found, { done: 0, total: found.tiles.length, unit: 'shards', requests: 1 }];
  }

  const scratch = draft.settings.store;
  const extent = await blaming(osm, async () => extentOf(await fetchInput(osm, scratch), scratch));
  const found = await survey(draft, (area, points) => coverageOf({ ...extent, area, points }));
  const recipe = [await hashFile(osm), rangeOver(found.coverage.reach), portTagOf(settings.ports)];
  const isCut = await recalled(await openStore(settings.store), 'crawl', recipe);
  const [total, bytes] = [found.tiles.length, (await stat(osm)).size];
  const seconds = isCut ? 0 : bytes / TYPICAL.extractBytesPerSecond;
  return [found, { done: isCut ? total : 0, total, unit: 'shards', requests: 0, bytes, seconds }];
}

export async function forecast(settings: Settings): Promise<Forecast> {
  // The user's files are checked as a run checks them, into a store that is then thrown away.
  await using scratch = await makeScratch();
  const draft = { settings: { ...settings, store: scratch.path, portsOf: undefined } };
  const inputs = await readInputs(draft);
  const [found, work] = await examine(settings, { ...draft, inputs });

  const manifest = await currentManifest(await openStore(settings.store), settings.name);
  const tiles = sum(found.tiles.map((tile) => xyzTilesIn(tileBox(tile), found.coverage.reach)));
  const { bytes, seconds } = TYPICAL.tile;
  const tileCost = { requests: tiles, bytes: tiles * bytes, seconds: tiles * seconds };
  return {
    region: settings.name,
    area: formatBox(found.coverage.box),
    cells: inputs.points?.rows ?? countCells(found, settings.grid ?? LATTICE),
    shards: found.tiles.length,
    ...work,
    tiles: settings.tiles ? totalOf([tileCost], policyOf(settings.tiles, settings)) : undefined,
    previous: manifest && {
      snapshot: manifest.id,
      seconds: sum(Object.values(manifest.stageSeconds)),
    },
  };
}
