/**
 * Runs copies of Tokyo from extract to report, with the default settings.
 *
 *   tsx bench/scale.ts [copies…]
 */
import { formatTable } from '../cli/output.js';
import { Snapshot } from '../core/store/snapshot.js';
import { Esle } from '../test/support/cli.js';
import { newDirectory } from '../test/support/files.js';
import { connectToCluster } from '../worker/cluster.js';
import { findJob } from '../worker/jobs.js';
import { statusOf } from '../worker/status.js';
import { manyTokyos } from './support/country.js';
import { rounded, secondsOf, watchMemory } from './support/measure.js';

/** Temporal refuses a payload of 2 MB, and a history of 50 MB or 51,200 events. */
async function historyOf(store: string) {
  await using cluster = await connectToCluster(store);
  const handle = (await findJob(cluster.client, store))!;
  const { historyLength, historySize, closeTime } = await handle.describe();
  const { events } = await handle.fetchHistory();
  const payloads = events!.flatMap((event) => [
    ...(event.activityTaskScheduledEventAttributes?.input?.payloads ?? []),
    ...(event.activityTaskCompletedEventAttributes?.result?.payloads ?? []),
  ]);
  const { stages } = await statusOf(handle);
  return {
    ...Object.fromEntries(
      stages.map(({ name, startedAt, seconds = (+closeTime! - startedAt) / 1000 }) => [
        `${name}, s`,
        seconds,
      ]),
    ),
    'history, events': historyLength,
    'history, MB': historySize! / 1e6,
    'largest payload, kB': Math.max(...payloads.map(({ data }) => data?.length ?? 0)) / 1e3,
  };
}

const columns: Record<string, Record<string, number | undefined>> = {};
for (const copies of process.argv.length > 2 ? process.argv.slice(2) : ['1', '10', '100']) {
  const flags = await manyTokyos(Number(copies));
  const esle = new Esle({ ESLE_STORE: newDirectory() });
  using memory = watchMemory(esle.store);
  const seconds = await secondsOf(() => esle.json('run', ...flags));
  const { manifest } = await Snapshot.open({ store: esle.store });
  columns[`${copies} ×`] = {
    cells: manifest.cells.present,
    'whole run, s': seconds,
    ...(await historyOf(esle.store)),
    ...Object.fromEntries(
      Object.entries(memory.peaks).map(([name, peak]) => [`${name}, MB`, peak]),
    ),
  };
}
const rows = Object.keys(Object.values(columns)[0]).map((measure) => ({
  measure,
  ...Object.fromEntries(
    Object.entries(columns).map(([name, found]) => [name, rounded(found[measure] ?? NaN)]),
  ),
}));
console.log(formatTable(rows));
