import type { Publication } from '../activities/publish.js';
import { InputError } from '../core/errors.js';
import type { Settings } from '../core/settings.js';
import { openStore } from '../core/store/store.js';
import { cachePath } from '../infra/cache.js';
import { log } from '../infra/log.js';
import { connectToCluster } from '../worker/cluster.js';
import { unpolled } from '../worker/fleet.js';
import { linkTo, runJob, submit } from '../worker/jobs.js';
import { type CommonFlags, settingsFrom } from './config.js';
import { follow } from './follow.js';
import { formatDuration, formatTable, print } from './output.js';
import { describeUnpolled } from './progress.js';

export type RunFlags = CommonFlags & { detach?: boolean };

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
  const headlines = `FROM metrics WHERE task = 'siting' OR (task = 'flow' AND metric != 'accuracy')
    OR (task = 'labels' AND metric LIKE '%f1')`;
  const metrics = await snapshot.query(
    `SELECT task, protocol, method, metric, round(value, 3) AS value, round(sd, 3) AS sd ${headlines}`,
  );
  const byMethod = await snapshot.query(
    `PIVOT (${headlines}) ON method IN ('esle', 'embedding', 'counts', 'labels', 'distance')
     USING first(round(value, 3)) GROUP BY task, protocol, metric ORDER BY ALL`,
  );
  const sites = snapshot.tableNames.includes('sites')
    ? await snapshot.query(
        `SELECT rank, cell_id, round(lat, 5) AS lat, round(lon, 5) AS lon, round(score, 3) AS score FROM sites LIMIT ${TOP_SITES}`,
      )
    : [];
  const headline = `Published ${region} ${id}: ${cells} cells, model ${publication.model}, in ${formatDuration(process.uptime())}.`;
  const tables = [byMethod, sites].filter((rows) => rows.length > 0).map(formatTable);
  const report = publication.report
    ? [`\`esle report\` opens the map in ${publication.report}`]
    : [];
  print(asJson, { ...publication, metrics, sites }, () =>
    [headline, ...tables, ...report].join('\n\n'),
  );
}

async function detach(settings: Settings, asJson?: boolean): Promise<void> {
  await using cluster = await connectToCluster(settings.store);
  const idle = await unpolled(cluster.client, ['crawl', 'cpu']);
  // The local server would stop as this command exits, with the run not begun.
  if (cluster.isLocal && idle.length > 0) {
    throw new InputError(
      '--detach needs workers that outlive this command. Start `esle up` on this store, or set TEMPORAL_ADDRESS.',
    );
  }
  const { handle, isAttached } = await submit(cluster, runJob(settings));
  if (idle.length > 0) log.warn(describeUnpolled(idle, false));
  const started = { workflowId: handle.workflowId, isAttached, link: linkTo(cluster, handle) };
  const verb = isAttached ? 'is already in progress' : 'has started';
  print(
    asJson,
    started,
    () => `${started.workflowId} ${verb}. \`esle status\` shows where it stands.`,
  );
}

export async function launch(settings: Settings, flags: RunFlags): Promise<void> {
  if (flags.detach) await detach(settings, flags.json);
  else await summarise(settings, await follow(runJob(settings)), flags.json);
}

export function run(file: string | undefined, flags: RunFlags): Promise<void> {
  return launch(settingsFrom(flags, file), flags);
}

export async function demo(flags: CommonFlags): Promise<void> {
  const { DEMO, demoMap } = await import('../datasets/demo.js');
  const folder = await openStore(cachePath('demo'));
  const name = 'astana.geojsonl';
  if (!(await folder.has(name))) await folder.put(name, Buffer.from(await demoMap()));
  const settings = settingsFrom(flags, undefined, { ...DEMO, osm: cachePath('demo', name) });
  await launch(settings, flags);
}
