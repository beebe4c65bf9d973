import { stat } from 'node:fs/promises';
import path from 'node:path';
import { InputError } from '../core/errors.js';
import { type Box, grow, WINDOW_METRES } from '../core/map/box.js';
import { coverageOf } from '../core/map/coverage.js';
import { rangeOver } from '../core/map/tiles.js';
import { portColumns } from '../core/siting/ports.js';
import { type Part, putTable } from '../core/store/arrow.js';
import { getJsonObject, putJsonObject } from '../core/store/objects.js';
import { once } from '../core/store/steps.js';
import { openStore, type Store } from '../core/store/store.js';
import { type Download, download } from '../datasets/download.js';
import { blaming, fetchInput, hashFile, isHttp } from '../datasets/inputs.js';
import {
  type Cut,
  type Cutter,
  cutExtract,
  inspectExtract,
  measureExtent,
} from '../datasets/osm/extract.js';
import { portTagOf, type Tag } from '../datasets/osm/selection.js';
import { makeScratch } from '../infra/cache.js';
import type { Crawl, Inputs, Report, Run } from './types.js';

export type StoredCut = Omit<Cut, 'ports'> & { ports?: Part };

export async function storeCut(store: Store, cut: Cut, portTag?: Tag): Promise<StoredCut> {
  return { ...cut, ports: portTag && (await putTable(store, 'ports', portColumns(cut.ports))) };
}

async function obtain(
  location: string,
  options: Omit<Download, 'folder'>,
): Promise<{ file: string; discard?: () => Promise<void> }> {
  if (!isHttp(location)) return { file: await fetchInput(location, options.scratch) };
  return download(location, { ...options, folder: path.join(options.scratch, '../downloads') });
}

/** Cuts the extract into shards, unless the same bytes were cut before. */
export async function crawl(
  { settings, inputs }: Run & { inputs: Inputs },
  threads: Cutter['threads'],
  report: Report,
  signal: AbortSignal,
): Promise<Crawl> {
  const { osm = '' } = settings;
  const store = await openStore(settings.store);
  await using scratch = await makeScratch();
  const onProgress = (bytes: number, size = bytes): void =>
    report({ done: bytes / 1e6, total: size / 1e6, unit: 'MB' });
  const { file, discard } = await blaming(osm, () =>
    obtain(osm, { scratch: scratch.path, signal, onProgress }),
  );
  // A copy that proves unsound must not be the answer to the next conditional request.
  const reading = <T>(read: () => Promise<T>): Promise<T> =>
    blaming(osm, read).catch(async (error: unknown) => {
      if (error instanceof InputError) await discard?.();
      throw error;
    });

  const { size, mtime } = await stat(file);
  const extract = await reading(() => inspectExtract(file));
  const job = { file, scratch: scratch.path, portTag: portTagOf(settings.ports) };
  const cutter: Cutter = { threads, onProgress: (share) => onProgress(share * size, size) };

  let hashing: Promise<string> | undefined;
  const sha256 = (): Promise<string> => (hashing ??= hashFile(file));
  const measure = async (): Promise<Box> =>
    once(store, 'crawl', ['extent', await sha256()], async () =>
      grow(await reading(() => measureExtent(extract, job, cutter)), WINDOW_METRES / 2),
    );
  const coverage = coverageOf({
    source: extract.box ?? (await measure()),
    isDeclared: extract.box !== undefined,
    area: inputs.area && (await getJsonObject(store, inputs.area)).box,
    points: inputs.points?.box,
  });

  const tiles = rangeOver(coverage.reach);
  const cut = await once(store, 'crawl', [await sha256(), tiles, job.portTag], async () => {
    const cut = await reading(() => cutExtract(extract, { ...job, tiles }, store.location, cutter));
    if ((await stat(file)).mtime.getTime() !== mtime.getTime())
      throw new Error(`${osm} changed while it was read`);
    return storeCut(store, cut, job.portTag);
  });

  return {
    source: {
      location: osm,
      sha256: await sha256(),
      timestamp: extract.timestamp ?? mtime.toISOString(),
      timestampFrom: extract.timestamp ? 'header' : 'file',
      ...cut.tally,
    },
    coverage,
    shards: await putJsonObject(store, 'shards', cut.shards),
    ports: cut.ports,
  };
}
