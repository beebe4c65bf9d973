/** Cuts an extract, .osm.pbf or GeoJSON, into shards. Memory does not grow with the file. */
import { chunked, chunkedByWeight, getOrAdd, sum } from '../../core/collections.js';
import { InputError } from '../../core/errors.js';
import { type Box, union } from '../../core/map/box.js';
import { type Tile, type TileRange, tilesIn } from '../../core/map/tiles.js';
import type { Port } from '../../core/siting/ports.js';
import type { Remote } from '../../core/remote.js';
import { headOf, startsLikeJson } from '../inputs.js';
import type { Job, Tally, Yield } from './harvest.js';
import { unsortedError } from './node-pages.js';
import { type Blob, PbfFile, type PbfHeader } from './pbf-file.js';
import type { StoredShard } from './seal.js';
import { joinSlots, SLOT } from './shelf.js';
import type * as tasks from './tasks.js';

export interface Extract extends PbfHeader {
  /** Absent for GeoJSON. */
  blobs?: Blob[];
}

export interface Cut {
  shards: StoredShard[];
  tally: Tally;
  ports: Port[];
}

export interface Cutter {
  threads: Remote<typeof tasks>;
  /** Called with the share of the work that is done. */
  onProgress: (share: number) => void;
}

/** Tells the format from the file's first bytes, and checks what can be checked at once. */
export async function inspectExtract(file: string): Promise<Extract> {
  const bytes = await headOf(file);
  const head = new TextDecoder().decode(bytes).trim();

  if (head.slice(0, 20).includes('OSMHeader')) {
    using pbf = new PbfFile(file);
    const { header, blobs } = pbf.index();
    return { ...header, blobs };
  }
  if (startsLikeJson(bytes)) return {};
  if (head === '') throw new InputError('the file is empty.');
  if (/<!doctype html|<html/i.test(head)) throw new InputError('it is a web page, not a map.');
  if (head.startsWith('<')) {
    throw new InputError('it is XML. Convert it with `osmium cat FILE -o map.osm.pbf`.');
  }
  throw new InputError('it is neither an .osm.pbf nor GeoJSON. Unpack it, if it is an archive.');
}

/** Enough runs to keep every thread busy, none so long that its features strain memory. */
function intoRuns(blobs: Blob[]): Blob[][] {
  const runBytes = Math.min(8 << 20, Math.max(1 << 18, sum(blobs.map(({ size }) => size)) / 16));
  return chunkedByWeight(blobs, ({ size }) => size, runBytes);
}

/** Runs the tasks side by side while progress moves from one share to another. */
export async function inParallel<Input, Output>(
  inputs: Input[],
  task: (input: Input) => Promise<Output>,
  { onProgress }: Cutter,
  [from, to]: [number, number],
): Promise<Output[]> {
  let done = 0;
  return Promise.all(
    inputs.map(async (input) => {
      const output = await task(input);
      onProgress(from + ((to - from) * ++done) / inputs.length);
      return output;
    }),
  );
}

async function harvest({ blobs }: Extract, job: Job, cutter: Cutter): Promise<Yield[]> {
  const { threads } = cutter;
  if (!blobs) return [await threads.readGeoJson({ job })];

  const readNodes = (run: Blob[]): ReturnType<typeof threads.readNodes> =>
    threads.readNodes({ job, blobs: run });
  const nodes = await inParallel(intoRuns(blobs), readNodes, cutter, [0, 0.3]);
  const paged = nodes.filter(({ pages }) => pages.length > 0);
  if (paged.some(({ pages }, i) => i > 0 && pages[0] <= paged[i - 1].lastKey))
    throw unsortedError();

  const pages = joinSlots(paged.map(({ pages }) => pages));
  const memberKeys = joinSlots(nodes.map(({ memberKeys }) => memberKeys)).sort();
  const ways = await inParallel(
    intoRuns(nodes.flatMap(({ wayBlobs }) => wayBlobs)),
    (run) => threads.readWays({ job, blobs: run, pages, memberKeys }),
    cutter,
    [0.3, 0.65],
  );

  const members = joinSlots(ways.map(({ members }) => members));
  if (members.some((key, i) => i % SLOT === 0 && key < members[i - SLOT])) throw unsortedError();
  const relations = await inParallel(
    intoRuns(nodes.flatMap(({ relationBlobs }) => relationBlobs)),
    (run) => threads.readRelations({ job, blobs: run, members }),
    cutter,
    [0.65, 0.7],
  );
  return [...nodes, ...ways, ...relations];
}

/** Where the features are, for a file that does not say. */
export async function measureExtent(extract: Extract, job: Job, cutter: Cutter): Promise<Box> {
  const yields = await harvest(extract, { ...job, tiles: undefined }, cutter);
  const extent = yields
    .flatMap(({ extent }) => extent ?? [])
    .reduce<Box | undefined>(union, undefined);
  if (!extent) throw new InputError('it holds no buildings, roads or other tagged map features.');
  return extent;
}

/** Writes a shard for every tile of the job, the empty ones too. */
export async function cutExtract(
  extract: Extract,
  job: Job & { tiles: TileRange },
  store: string,
  cutter: Cutter,
): Promise<Cut> {
  const yields = await harvest(extract, job, cutter);
  return sealYields(yields, { store, scratch: job.scratch, tiles: tilesIn(job.tiles) }, cutter);
}

/** Turns what any source yielded into a shard for each of the tiles. */
export async function sealYields(
  yields: Yield[],
  { store, scratch, tiles }: { store: string; scratch: string; tiles: Tile[] },
  cutter: Cutter,
): Promise<Cut> {
  const coastlines = yields.flatMap(({ coastlines }) => coastlines);
  const offshore = new Set(await cutter.threads.findOffshore({ scratch, coastlines, tiles }));

  const fragmentsByTile = new Map<Tile, number[]>();
  for (const { fragments } of yields) {
    for (const slot of chunked(fragments, SLOT)) {
      getOrAdd(fragmentsByTile, slot[0], () => []).push(...slot);
    }
  }
  const unsealed = tiles.map((tile) => ({
    tile,
    fragments: fragmentsByTile.get(tile) ?? [],
    isOffshore: offshore.has(tile),
  }));
  const sealed = await inParallel(
    chunked(unsealed, Math.ceil(tiles.length / 256)),
    (shards) => cutter.threads.sealShards({ store, scratch, shards }),
    cutter,
    [0.7, 1],
  );

  const total = (name: keyof Tally): number => sum(yields.map(({ tally }) => tally[name]));
  return {
    shards: sealed.flat(),
    tally: {
      elements: total('elements'),
      incomplete: total('incomplete'),
      skipped: total('skipped'),
    },
    ports: yields.flatMap(({ ports }) => ports),
  };
}
