/** Snapshots: their manifests, and the pointer that says which one is current. */
import { CorruptionError, InputError } from '../errors.js';
import type { Model } from '../learn/model.js';
import type { Box } from '../map/box.js';
import type { Piece } from '../map/pieces.js';
import type { Settings } from '../settings.js';
import type { Part } from './arrow.js';
import { type ObjectKey, readRecord, writeRecord } from './objects.js';
import { entriesIn, type Store } from './store.js';

export const FORMAT_VERSION = 1;

export const ODBL_NOTICE =
  'Contains information from OpenStreetMap, © OpenStreetMap contributors, made available under ' +
  'the Open Database License (ODbL) 1.0: https://opendatacommons.org/licenses/odbl/1-0/';

export interface Source {
  location: string;
  sha256: string;
  /** When the map was as the file shows it: from its header, or else when it was last modified. */
  timestamp: string;
  timestampFrom: 'header' | 'file';
  elements: number;
  incomplete: number;
  skipped: number;
}

export interface TablePart extends Part {
  sha256: string;
}

/** What the next run is compared with. */
export interface Vitals {
  /** A hash of the ground that the user asked for. Runs are comparable only within one. */
  scope: string;
  /** Summed over the shards. */
  features: number;
  /** The labels' micro F1 on held-out blocks, if there are any. */
  quality?: number;
  /** The same, when this model was first used on this scope. */
  firstQuality?: number;
}

export interface Manifest {
  formatVersion: number;
  id: string;
  region: string;
  createdAt: string;
  licence: string;
  settings: Settings;
  source: Source;
  coverage: Box;
  model?: Model;
  cells: { expected: number; present: number };
  tables: Partial<Record<string, TablePart[]>>;
  /** Every intermediate object, for the next run to reuse. */
  pieces?: ObjectKey<Piece[]>;
  /** What the inputs and the map were read into, so that gc keeps it. */
  read?: ObjectKey[];
  vitals?: Vitals;
  stageSeconds: Record<string, number>;
  /** What a person should know of this run, such as rows that were left out. */
  notes: string[];
}

/** `current.json`. Its paths are relative to the store. */
export interface Pointer {
  snapshot: string;
  createdAt: string;
  manifest: string;
  parquet: string;
}

/** What a run that was told to stop early leaves behind. */
export const DRAFT = 'draft';

const folderOf = (region: string): string => `regions/${region}`;
const pointerKey = (region: string): string => `${folderOf(region)}/current.json`;

export function manifestKey(region: string, id: string): string {
  return `${folderOf(region)}/${id === DRAFT ? 'draft.json' : `snapshots/${id}/manifest.json`}`;
}

export function parquetFolder({ region, id }: Pick<Manifest, 'region' | 'id'>): string {
  return `${folderOf(region)}/snapshots/${id}/parquet`;
}

/** The snapshot that a file of the store belongs to. */
export function snapshotOfKey(
  key: string,
): { region: string; id: string; isManifest: boolean } | undefined {
  const [, region, id] = /^regions\/([^/]+)\/snapshots\/([^/]+)\//.exec(key) ?? [];
  return id && region ? { region, id, isManifest: key === manifestKey(region, id) } : undefined;
}

/** Oldest first. */
export async function listSnapshots(store: Store, region: string): Promise<string[]> {
  const files = await entriesIn(store, `${folderOf(region)}/snapshots`);
  return files
    .map(({ key }) => snapshotOfKey(key))
    .flatMap((snapshot) => (snapshot?.isManifest ? [snapshot.id] : []))
    .sort();
}

export async function readManifest(
  store: Store,
  region: string,
  id: string,
): Promise<Manifest | undefined> {
  const manifest = await readRecord<Manifest>(store, manifestKey(region, id));
  if (manifest && manifest.formatVersion > FORMAT_VERSION) {
    throw new InputError(
      `Snapshot ${id} has store format ${manifest.formatVersion}, and this esle reads up to ` +
        `${FORMAT_VERSION}. Upgrade esle.`,
    );
  }
  return manifest;
}

export function writeManifest(store: Store, manifest: Manifest): Promise<void> {
  return writeRecord(store, manifestKey(manifest.region, manifest.id), manifest);
}

export function readPointer(store: Store, region: string): Promise<Pointer | undefined> {
  return readRecord<Pointer>(store, pointerKey(region));
}

export async function currentManifest(store: Store, region: string): Promise<Manifest | undefined> {
  const pointer = await readPointer(store, region);
  const manifest = pointer && (await readManifest(store, region, pointer.snapshot));
  // Taking this for a new region would train a new model and skip the gates.
  if (pointer && !manifest) {
    throw new CorruptionError(
      `${pointer.manifest} in ${store.location} is missing. \`esle rollback\` makes another snapshot current.`,
    );
  }
  return manifest;
}

/** The current snapshot's or, while the region has none, its draft's. */
export async function latestManifest(store: Store, region: string): Promise<Manifest | undefined> {
  return (await currentManifest(store, region)) ?? readManifest(store, region, DRAFT);
}

/** One write, so a reader sees the old snapshot or the new one. */
export function makeCurrent(store: Store, { region, id, createdAt }: Manifest): Promise<void> {
  return writeRecord(store, pointerKey(region), {
    snapshot: id,
    createdAt,
    manifest: manifestKey(region, id),
    parquet: parquetFolder({ region, id }),
  } satisfies Pointer);
}

export async function listRegions(store: Store): Promise<string[]> {
  return (await store.folders('regions')).sort();
}

/** The named region or, when the store holds only one, that one. */
export async function chooseRegion(store: Store, name?: string): Promise<string> {
  if (name) return name;
  const regions = await listRegions(store);
  if (regions.length === 1) return regions[0];
  throw new InputError(
    regions.length === 0
      ? `${store.location} holds no region. Name another with --store, or make one with \`esle run\`.`
      : `${store.location} holds several regions. Choose one with --name: ${regions.join(', ')}.`,
  );
}
