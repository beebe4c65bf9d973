/** The commands that read a region's history. They need no Temporal. */
import { sum } from '../../core/collections.js';
import { CorruptionError, InputError } from '../../core/errors.js';
import { type CellChange, diffSnapshots } from '../../core/store/diff.js';
import {
  chooseRegion,
  listSnapshots,
  parquetFolder,
  readManifest,
  readPointer,
} from '../../core/store/manifest.js';
import { keysIn } from '../../core/store/objects.js';
import { References, unlessDamaged } from '../../core/store/references.js';
import { Snapshot } from '../../core/store/snapshot.js';
import { openStore, type Store } from '../../core/store/store.js';
import { type Fault, findFaults, setAside } from '../../core/store/verify.js';
import { addressFrom, type CommonFlags } from '../config.js';
import { formatTable, print } from '../output.js';

export interface History {
  store: Store;
  region: string;
  /** Oldest first. */
  ids: string[];
  current?: string;
}

export async function historyOf(flags: CommonFlags): Promise<History> {
  const { store: location, name } = addressFrom(flags);
  const store = await openStore(location);
  const region = await chooseRegion(store, name);
  const ids = await listSnapshots(store, region);
  if (ids.length === 0) throw new InputError(`${region} has no snapshot in ${store.location}.`);
  // A damaged pointer must not stand in the way of the rollback that replaces it.
  const pointer = await readPointer(store, region).catch(unlessDamaged);
  return { store, region, ids, current: pointer?.snapshot };
}

export function idBefore({ region, ids }: History, id?: string): string {
  const earlier = ids.findLast((other) => id === undefined || other < id);
  if (!earlier) throw new InputError(`${region} has no snapshot before ${id}.`);
  return earlier;
}

export function openIn({ store, region }: History, snapshot?: string): Promise<Snapshot> {
  return Snapshot.open(addressFrom({ store: store.location, name: region, snapshot }));
}

export async function snapshots(flags: CommonFlags): Promise<void> {
  const { store, region, ids, current } = await historyOf(flags);
  const manifests = await Promise.all(
    ids.toReversed().map((id) => readManifest(store, region, id)),
  );
  const rows = manifests
    .flatMap((manifest) => manifest ?? [])
    .map((manifest) => ({
      id: manifest.id,
      current: manifest.id === current,
      createdAt: manifest.createdAt,
      mapAsOf: manifest.source.timestamp,
      model: manifest.model?.id,
      cells: manifest.cells.expected,
      features: manifest.vitals?.features,
      microF1: manifest.vitals?.quality,
      parquet: `${store.location}/${parquetFolder(manifest)}`,
    }));
  print(flags.json, rows, () =>
    formatTable(
      rows.map(({ id, current, mapAsOf, model, cells, features, microF1 }) => ({
        '': current ? '*' : '',
        id,
        'map as of': mapAsOf.slice(0, 10),
        model,
        cells,
        features,
        'micro F1': microF1?.toFixed(3),
      })),
    ),
  );
}

function inWords({ cell_id, lat, lon, change, counts, distance }: CellChange): object {
  const deltas = Object.entries(counts).map(([kind, n]) => `${kind} ${n > 0 ? '+' : ''}${n}`);
  const place = { cell_id, lat: lat.toFixed(5), lon: lon.toFixed(5) };
  return { ...place, change, distance: distance?.toFixed(4), counts: deltas.join(', ') };
}

export async function diff(
  from: string | undefined,
  to: string | undefined,
  flags: CommonFlags & { count: number },
): Promise<void> {
  const history = await historyOf(flags);
  const newer = await openIn(history, to);
  const result = await diffSnapshots(
    await openIn(history, from ?? idBefore(history, newer.manifest.id)),
    newer,
  );
  const { cells, sites } = result;
  const tally = ['changed', 'added', 'removed'].map(
    (kind) => `${sum(cells.map(({ change }) => +(change === kind)))} ${kind}`,
  );
  const headline =
    `${result.from} → ${result.to}\nCells: ${tally.join(', ')}. Best sites that moved: ${sites.length}.` +
    (result.isSameModel ? '' : '\nThe model changed, so the vectors cannot be compared.');
  const tables = [cells.slice(0, flags.count).map(inWords), sites.slice(0, flags.count)];
  print(flags.json, result, () =>
    [headline, ...tables.filter((rows) => rows.length > 0).map(formatTable)].join('\n\n'),
  );
}

export function refuseIfFaulty(
  { store, manifest }: Snapshot,
  faults: Fault[],
  remedy: string,
): void {
  if (faults.length === 0) return;
  const lines = faults.map(({ key, fault }) => `  ${key} is ${fault}`);
  throw new CorruptionError(
    [`Snapshot ${manifest.id} in ${store.location} is not sound:`, ...lines, remedy].join('\n'),
  );
}

export async function verify(flags: CommonFlags & { setAside?: boolean }): Promise<void> {
  const snapshot = await Snapshot.open(addressFrom(flags));
  const { store, manifest } = snapshot;
  const keys = await new References(store).from(keysIn(manifest));
  const faults = await findFaults(store, keys);
  for (const { key } of flags.setAside ? faults : []) await setAside(store, key);
  const steps = flags.setAside ? '`esle run`' : '`esle verify --set-aside` and then `esle run`';
  refuseIfFaulty(
    snapshot,
    faults,
    `${steps} rebuilds all that the region still needs, but for weights.`,
  );
  print(
    flags.json,
    { snapshot: manifest.id, objects: keys.size },
    () => `All ${keys.size} objects of ${manifest.id} match their checksums.`,
  );
}
