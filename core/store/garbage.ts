/** Removes old snapshots, and then whatever nothing needs: mark and sweep. */
import pMap from 'p-map';
import { groupBy, sum } from '../collections.js';
import type { Maintenance } from './claims.js';
import { readPointer, snapshotOfKey } from './manifest.js';
import { keysIn, type ObjectKey, readRecord } from './objects.js';
import { References, REQUESTS_AT_ONCE, unlessDamaged } from './references.js';
import { entriesIn, type Entry, type Store } from './store.js';

export interface Retention {
  /** The newest snapshots of each region that stay, beside the current one. */
  keep: number;
  /** Snapshots younger than this stay too. */
  keepDays?: number;
  /** How long work stays that no snapshot holds: that of failed runs, studies and uploads. */
  graceDays: number;
  /** Only this region's snapshots expire. */
  region?: string;
}

export interface Garbage {
  snapshots: { region: string; id: string }[];
  files: number;
  bytes: number;
}

interface StoredSnapshot {
  region: string;
  id: string;
  /** Absent if publishing never finished. */
  manifest?: Entry;
  files: Entry[];
}

const DAY_MS = 86_400_000;
const UNNAMED_FOLDERS = ['checkpoints', 'partial', 'uploads', 'damaged', 'claims/maintenance'];

/** A store may share its directory with other files. Only those named by a hash or a UUID are ours. */
const OWN_NAME = /\/([0-9a-f]{64}|[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12})\b/;

async function ownFilesIn(store: Store, folder: string): Promise<Entry[]> {
  return (await entriesIn(store, folder)).filter(({ key }) => OWN_NAME.test(key));
}

const isOlder = ({ modified }: Entry, days: number): boolean =>
  Date.now() - +modified >= days * DAY_MS;

function snapshotsAmong(entries: Entry[]): StoredSnapshot[] {
  const folders = groupBy(entries, ({ key }) => key.split('/', 4).join('/'));
  return [...folders.values()].flatMap((files) => {
    const snapshot = snapshotOfKey(files[0].key);
    const manifest = files.find(({ key }) => snapshotOfKey(key)?.isManifest);
    return snapshot ? [{ region: snapshot.region, id: snapshot.id, manifest, files }] : [];
  });
}

async function findExpired(
  store: Store,
  snapshots: StoredSnapshot[],
  { keep, keepDays = 0, region: chosen }: Retention,
): Promise<StoredSnapshot[]> {
  const expired: StoredSnapshot[] = [];
  for (const [region, all] of groupBy(snapshots, ({ region }) => region)) {
    if (chosen && region !== chosen) continue;
    const current = (await readPointer(store, region))?.snapshot;
    const old = all
      .filter(({ manifest }) => manifest)
      .sort((a, b) => b.id.localeCompare(a.id))
      .slice(keep);
    expired.push(
      ...old.filter(
        ({ id, manifest }) => id !== current && manifest && isOlder(manifest, keepDays),
      ),
    );
  }
  return expired;
}

/** A damaged record stops the collection, since nobody can tell what it needs. */
async function keysInRecords(store: Store, entries: Entry[]): Promise<ObjectKey[]> {
  const records = entries.filter(({ key }) => key.endsWith('.json'));
  const read = async ({ key }: Entry): Promise<ObjectKey[]> =>
    keysIn((await readRecord(store, key)) ?? null);
  return (await pMap(records, read, REQUESTS_AT_ONCE)).flat();
}

/** Receipts come first, so that an interrupted sweep leaves none that promises a removed object. */
async function findUnneeded(
  store: Store,
  kept: Entry[],
  dropped: Entry[],
  graceDays: number,
): Promise<Entry[][]> {
  const references = new References(store);
  const needed = await references.from(await keysInRecords(store, kept), { isStrict: true });
  const released = await references.from(
    (await keysInRecords(store, dropped).catch(unlessDamaged)) ?? [],
  );
  const objects = await ownFilesIn(store, 'objects');
  const staying = new Set(
    objects
      .filter(
        (entry) => needed.has(entry.key) || !(released.has(entry.key) || isOlder(entry, graceDays)),
      )
      .map(({ key }) => key),
  );

  const ifSpent = async (receipt: Entry): Promise<Entry[]> => {
    const named = await keysInRecords(store, [receipt]).catch(unlessDamaged);
    const isWhole = named && [...(await references.from(named))].every((key) => staying.has(key));
    return isWhole ? [] : [receipt];
  };
  const receipts = await pMap(await ownFilesIn(store, 'steps'), ifSpent, REQUESTS_AT_ONCE);
  const unnamed = await Promise.all(UNNAMED_FOLDERS.map((folder) => ownFilesIn(store, folder)));
  return [
    receipts.flat(),
    objects.filter(({ key }) => !staying.has(key)),
    // An upload may belong to a job that no worker has begun, and the claim here is this one's own.
    unnamed.flat().filter((entry) => isOlder(entry, Math.max(1, graceDays))),
  ];
}

/** While any job is in progress only snapshots go: there is no telling which objects it counts on. */
export async function collectGarbage(
  store: Store,
  maintenance: Maintenance,
  retention: Retention,
  { dryRun = false } = {},
): Promise<Garbage> {
  const records = await entriesIn(store, 'regions');
  const snapshots = snapshotsAmong(records);
  const expired = await findExpired(store, snapshots, retention);
  const isIdle = maintenance.jobs.length === 0;
  const unfinished = snapshots.filter(({ manifest }) => isIdle && !manifest);

  const manifests = expired.flatMap(({ manifest }) => manifest ?? []);
  const dropped = new Set([...expired, ...unfinished].flatMap(({ files }) => files));
  const kept = records.filter((entry) => !dropped.has(entry));
  const phases = [
    manifests,
    [...dropped].filter(({ key }) => !snapshotOfKey(key)?.isManifest),
    ...(isIdle ? await findUnneeded(store, kept, manifests, retention.graceDays) : []),
  ];

  const remove = ({ key }: Entry): Promise<void> => {
    maintenance.check();
    return store.delete(key);
  };
  for (const phase of dryRun ? [] : phases) await pMap(phase, remove, REQUESTS_AT_ONCE);
  return {
    snapshots: expired.map(({ region, id }) => ({ region, id })),
    files: phases.flat().length,
    bytes: sum(phases.flat().map(({ bytes }) => bytes)),
  };
}
