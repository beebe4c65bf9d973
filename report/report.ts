/** Builds a snapshot's report. */
import { readFile } from 'node:fs/promises';
import path from 'node:path';
import { InputError } from '../core/errors.js';
import type { Box } from '../core/map/box.js';
import { CLASSES } from '../core/map/classes.js';
import { type Piece, withRole } from '../core/map/pieces.js';
import type { Metric } from '../core/metrics.js';
import type { RecommendedSite } from '../core/siting/adviser.js';
import { exportSites } from '../core/siting/export.js';
import { pickSites } from '../core/siting/pick.js';
import { getPorts } from '../core/siting/ports.js';
import { getTable } from '../core/store/arrow.js';
import { type CellChange, diffSnapshots } from '../core/store/diff.js';
import { listSnapshots, type Manifest, manifestKey } from '../core/store/manifest.js';
import { getJsonObject, getObject } from '../core/store/objects.js';
import { Snapshot } from '../core/store/snapshot.js';
import { makeScratch } from '../infra/cache.js';
import { paintSheet, planSheets } from './basemap.js';
import type { Bounds, PageData, Sheet } from './data.js';
import { documentOf } from './document.js';
import { experimentSections } from './experiments.js';
import { qualitySection } from './quality.js';
import { runSection, sitesSection } from './sections.js';
import { spotsOf } from './spots.js';

const SITES_LISTED = 20;

export const reportKey = ({ region, id }: Manifest): string =>
  path.posix.join(manifestKey(region, id), '../report.html');

const boundsOf = ({ west, south, east, north }: Box): Bounds => [
  [south, west],
  [north, east],
];

export async function publishedPieces({ store, manifest }: Snapshot): Promise<Piece[]> {
  if (!manifest.pieces || !manifest.tables.metrics)
    throw new InputError(`${manifest.region} has only a draft. Run it without --until.`);
  return withRole(await getJsonObject(store, manifest.pieces), 'published');
}

async function changesIn(snapshot: Snapshot): Promise<CellChange[]> {
  const { store, manifest } = snapshot;
  const earlier = (await listSnapshots(store, manifest.region)).findLast((id) => id < manifest.id);
  if (!earlier) return [];
  const before = await Snapshot.open({
    store: store.location,
    name: manifest.region,
    snapshot: earlier,
  });
  return (await diffSnapshots(before, snapshot)).cells;
}

async function sheetsOf({ store }: Snapshot, pieces: Piece[]): Promise<Sheet[]> {
  const sheets: Sheet[] = [];
  for (const plan of planSheets(pieces)) {
    const { box, image } = await paintSheet(store, plan);
    sheets.push({
      bounds: boundsOf(box),
      image: `data:image/webp;base64,${Buffer.from(await getObject(store, image)).toString('base64')}`,
    });
  }
  return sheets;
}

async function downloadsOf(sites: RecommendedSite[]): Promise<Record<string, Uint8Array>> {
  await using scratch = await makeScratch();
  const downloads: Record<string, Uint8Array> = {};
  for (const name of ['sites.csv', 'sites.geojson']) {
    await exportSites(sites, path.join(scratch.path, name));
    downloads[name] = await readFile(path.join(scratch.path, name));
  }
  return downloads;
}

export async function buildReport(snapshot: Snapshot): Promise<string> {
  const { store, manifest } = snapshot;
  const pieces = await publishedPieces(snapshot);
  const sites = manifest.tables.sites ? await pickSites(snapshot, { count: SITES_LISTED }) : [];
  const ports = await getPorts(store, manifest.tables.ports?.[0]);
  const metrics = (await getTable(store, snapshot.partsOf('metrics')[0])).toArray() as Metric[];
  const data: PageData = {
    bounds: boundsOf(manifest.coverage),
    sheets: await sheetsOf(snapshot, pieces),
    classes: CLASSES.map(({ name }) => name),
    spots: await spotsOf(snapshot, pieces, await changesIn(snapshot)),
    ports: ports.map(({ id, name = id, lat, lon, flowPerHour }) => ({
      name,
      centre: [lat, lon],
      flow: flowPerHour,
    })),
    sites: sites.map(({ lat, lon }) => [lat, lon]),
  };
  return documentOf(manifest, data, [
    ...(sites.length > 0 ? [sitesSection(sites, await downloadsOf(sites))] : []),
    qualitySection(metrics),
    ...(await experimentSections(snapshot)),
    runSection(manifest),
  ]);
}
