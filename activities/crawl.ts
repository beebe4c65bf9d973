import { stat } from 'node:fs/promises';
import { InputError } from '../core/errors.js';
import { type Box, formatBox, grow, WINDOW_METRES } from '../core/map/box.js';
import { coverageOf } from '../core/map/coverage.js';
import { rangeOver, sizeOf } from '../core/map/tiles.js';
import { OSM_TAG_PREFIX } from '../core/settings.js';
import { portColumns } from '../core/siting/ports.js';
import { putTable } from '../core/store/arrow.js';
import { getJsonObject, putJsonObject } from '../core/store/objects.js';
import { once } from '../core/store/steps.js';
import { openStore } from '../core/store/store.js';
import { blaming, fetchInput, hashFile } from '../datasets/inputs.js';
import { type Cutter, cutExtract, inspectExtract, measureExtent } from '../datasets/osm/extract.js';
import type { Tag } from '../datasets/osm/selection.js';
import { makeScratch } from '../infra/cache.js';
import type { Crawl, Inputs, Report, Run } from './types.js';

/** The box of Japan, islands included, has about 330,000. */
const MAX_TILES = 1_000_000;

function portTagOf(ports?: string): Tag | undefined {
  if (!ports?.startsWith(OSM_TAG_PREFIX)) return undefined;
  const [key, ...value] = ports.slice(OSM_TAG_PREFIX.length).split('=');
  return { key, value: value.join('=') };
}

/** Cuts the extract into shards, unless the same bytes were cut before. */
export async function crawl(
  { settings, inputs }: Run & { inputs: Inputs },
  threads: Cutter['threads'],
  report: Report,
): Promise<Crawl> {
  const store = await openStore(settings.store);
  await using scratch = await makeScratch();
  const reading = <T>(read: () => Promise<T>): Promise<T> => blaming(settings.osm, read);

  const file = await reading(() => fetchInput(settings.osm, scratch.path));
  const { size, mtime } = await stat(file);
  const extract = await reading(() => inspectExtract(file));
  const job = { file, scratch: scratch.path, portTag: portTagOf(settings.ports) };
  const cutter: Cutter = {
    threads,
    onProgress: (share) => {
      report({ done: (share * size) / 1e6, total: size / 1e6, unit: 'MB' });
    },
  };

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
  if (sizeOf(tiles) > MAX_TILES) {
    throw new InputError(
      `The area (${formatBox(coverage.box)}) is too large for one region. Narrow it with --bbox or --area.`,
    );
  }

  const cut = await once(store, 'crawl', [await sha256(), tiles, job.portTag], async () => {
    const { shards, tally, ports } = await reading(() =>
      cutExtract(extract, { ...job, tiles }, store.location, cutter),
    );
    if ((await stat(file)).mtime.getTime() !== mtime.getTime())
      throw new Error(`${settings.osm} changed while it was read`);
    return {
      shards,
      tally,
      ports: job.portTag && (await putTable(store, 'ports', portColumns(ports))),
    };
  });

  return {
    source: {
      location: settings.osm,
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
