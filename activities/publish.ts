import { sum } from '../core/collections.js';
import { InputError } from '../core/errors.js';
import type { Model } from '../core/learn/model.js';
import { withRole } from '../core/map/pieces.js';
import { tileBox } from '../core/map/tiles.js';
import { type Metric, metricColumns } from '../core/metrics.js';
import { doubles, integers, type Part, putTable, texts } from '../core/store/arrow.js';
import { checkQuality, checkWhole, comparable } from '../core/store/gates.js';
import {
  currentManifest,
  DRAFT,
  FORMAT_VERSION,
  makeCurrent,
  type Manifest,
  ODBL_NOTICE,
  type Vitals,
  writeManifest,
} from '../core/store/manifest.js';
import { checksumOf, getJsonObject, keysIn } from '../core/store/objects.js';
import { Snapshot } from '../core/store/snapshot.js';
import { openStore, type Store } from '../core/store/store.js';
import { writeParquet } from './operations/parquet.js';
import type { Crawl, Inputs, Pieces, Run } from './types.js';

/** All that a run has made so far. */
export interface Results extends Run {
  id: string;
  inputs: Inputs;
  crawl: Crawl;
  vitals: Vitals;
  pieces?: Pieces;
  model?: Model;
  /** The tables that are not split by shard. */
  tables: Record<string, Part | undefined>;
  metrics: Metric[];
  notes: string[];
  stageSeconds: Record<string, number>;
}

export interface Publication {
  region: string;
  /** Absent when the run was told to stop early. */
  snapshot?: string;
  model?: string;
  /** Where the snapshot's page is. */
  report?: string;
  cells: number;
  notes: string[];
}

const SHARDED_TABLES = ['cells', 'counts', 'labels', 'pois', 'embeddings'] as const;

async function putShardTable(store: Store, { shards: key }: Crawl): Promise<Part> {
  const shards = await getJsonObject(store, key);
  const sides = (['west', 'south', 'east', 'north'] as const).map(
    (side) => [side, doubles(shards.map(({ tile }) => tileBox(tile)[side]))] as const,
  );
  return putTable(store, 'shards', {
    tile: integers(shards.map(({ tile }) => tile)),
    ...Object.fromEntries(sides),
    features: integers(shards.map(({ features }) => features)),
    key: texts(shards.map(({ key }) => key)),
  });
}

async function describe(store: Store, results: Results): Promise<Manifest> {
  const { settings, crawl, model, metrics, notes, stageSeconds } = results;
  const published = results.pieces
    ? withRole(await getJsonObject(store, results.pieces), 'published')
    : [];
  if (results.pieces && published.length === 0) {
    throw new InputError('No cell has its centre in the area. Widen it, or choose a finer --grid.');
  }
  const single = {
    ...results.tables,
    shards: await putShardTable(store, crawl),
    metrics: settings.until ? undefined : await putTable(store, 'metrics', metricColumns(metrics)),
  };
  const tables = [
    ...SHARDED_TABLES.map((name) => ({
      name,
      parts: published.flatMap((piece) => piece[name] ?? []),
    })),
    ...Object.entries(single).map(([name, part]) => ({ name, parts: part ? [part] : [] })),
  ].filter(({ parts }) => parts.length > 0);

  return {
    formatVersion: FORMAT_VERSION,
    id: settings.until ? DRAFT : results.id,
    region: settings.name,
    createdAt: new Date().toISOString(),
    licence: ODBL_NOTICE,
    settings,
    source: crawl.source,
    coverage: crawl.coverage.box,
    model,
    cells: {
      expected: sum(published.map(({ expected }) => expected)),
      present: sum(published.map(({ embeddings }) => embeddings?.rows ?? 0)),
    },
    notes,
    stageSeconds,
    pieces: results.pieces,
    read: keysIn([results.inputs, crawl]),
    tables: Object.fromEntries(
      tables.map(({ name, parts }) => [
        name,
        parts.map((part) => ({ ...part, sha256: checksumOf(part.key) })),
      ]),
    ),
  };
}

async function release(store: Store, manifest: Manifest, now: Vitals): Promise<void> {
  const { region, model, settings } = manifest;
  const previous = await currentManifest(store, region);
  const before = comparable(previous, now.scope);
  const snapshot = new Snapshot(store, manifest);
  await checkWhole(snapshot);
  if (!settings.force) checkQuality(before, now, settings.maxQualityDrop);

  const inherited = previous?.model?.id === model?.id ? before?.firstQuality : undefined;
  await writeParquet(snapshot);
  await writeManifest(store, {
    ...manifest,
    vitals: { ...now, firstQuality: inherited ?? now.quality },
  });
  await makeCurrent(store, manifest);
}

/** Writes the manifest and, if the run is whole and passes the gates, makes it current. */
export async function publish(results: Results): Promise<Publication> {
  const store = await openStore(results.settings.store);
  const manifest = await describe(store, results);
  const isDraft = manifest.id === DRAFT;
  await (isDraft ? writeManifest(store, manifest) : release(store, manifest, results.vitals));
  return {
    region: manifest.region,
    snapshot: isDraft ? undefined : manifest.id,
    model: manifest.model?.id,
    cells: manifest.cells.expected,
    notes: manifest.notes,
  };
}
