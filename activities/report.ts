import { Snapshot, type SnapshotAddress } from '../core/store/snapshot.js';
import { paintSheet, planSheets } from '../report/basemap.js';
import { buildReport, publishedPieces, reportKey } from '../report/report.js';

/** Paints one share of the basemap's sheets, so that several threads can work on it. */
export async function paintBasemap({
  share,
  shares,
  ...address
}: SnapshotAddress & { share: number; shares: number }): Promise<void> {
  const snapshot = await Snapshot.open(address);
  for (const [i, plan] of planSheets(await publishedPieces(snapshot)).entries()) {
    if (i % shares === share) await paintSheet(snapshot.store, plan);
  }
}

/** Returns the report's location. */
export async function writeReport(address: SnapshotAddress): Promise<string> {
  const snapshot = await Snapshot.open(address);
  const { store, manifest } = snapshot;
  await store.put(reportKey(manifest), Buffer.from(await buildReport(snapshot)));
  return `${store.location}/${reportKey(manifest)}`;
}
