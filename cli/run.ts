import type { Publication } from '../activities/publish.js';
import type { Settings } from '../core/settings.js';
import { openStore } from '../core/store/store.js';
import { cachePath } from '../infra/cache.js';
import { log } from '../infra/log.js';
import { runJob } from '../worker/jobs.js';
import { type CommonFlags, settingsFrom } from './config.js';
import { follow } from './follow.js';
import { formatDuration, formatTable, print } from './output.js';

const TOP_SITES = 10;

async function summarise(
  settings: Settings,
  publication: Publication,
  asJson?: boolean,
): Promise<void> {
  const { region, snapshot: id, cells, notes } = publication;
  for (const note of notes) log.warn(note);
  if (!id) {
    print(
      asJson,
      publication,
      () =>
        `Stopped after ${settings.until}; nothing was published. \`esle query --snapshot draft\` reads the tables so far.`,
    );
    return;
  }

  const { Snapshot } = await import('../core/store/snapshot.js');
  const snapshot = await Snapshot.open({ store: settings.store, name: region, snapshot: id });
  const metrics = await snapshot.query(
    `SELECT task, protocol, metric, round(value, 3) AS value, round(sd, 3) AS sd FROM metrics
     WHERE method = 'esle' AND (task != 'labels' OR metric LIKE '%f1')`,
  );
  const sites = settings.ports
    ? await snapshot.query(
        `SELECT rank, cell_id, round(lat, 5) AS lat, round(lon, 5) AS lon, round(score, 3) AS score FROM sites LIMIT ${TOP_SITES}`,
      )
    : [];
  const headline = `Published ${region} ${id}: ${cells} cells, model ${publication.model}, in ${formatDuration(process.uptime())}.`;
  const tables = [metrics, sites].filter((rows) => rows.length > 0).map(formatTable);
  print(asJson, { ...publication, metrics, sites }, () => [headline, ...tables].join('\n\n'));
}

export async function run(file: string | undefined, flags: CommonFlags): Promise<void> {
  const settings = settingsFrom(flags, file);
  await summarise(settings, await follow(runJob(settings)), flags.json);
}

export async function demo(flags: CommonFlags): Promise<void> {
  const { DEMO, demoMap } = await import('../datasets/demo.js');
  const folder = await openStore(cachePath('demo'));
  const name = 'astana.geojsonl';
  if (!(await folder.has(name))) await folder.put(name, Buffer.from(await demoMap()));
  const settings = settingsFrom(flags, undefined, { ...DEMO, osm: cachePath('demo', name) });
  await summarise(settings, await follow(runJob(settings)), flags.json);
}
