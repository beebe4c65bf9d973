/**
 * Times a full run, a refresh with no change and a refresh after one edit, through the CLI.
 *
 *   tsx bench/refresh.ts [map.osm.pbf [more flags of `esle run`]]
 */
import { appendFileSync, existsSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { formatTable } from '../cli/output.js';
import { Snapshot } from '../core/store/snapshot.js';
import { Esle } from '../test/support/cli.js';
import { REAL_DATA } from '../test/support/files.js';
import { OsmMap, rectangle } from '../test/support/osm.js';
import { makeTown } from '../test/support/town.js';
import './support/tidy.js';

const TOKYO = path.join(REAL_DATA, 'osm/tokyo-2021-rebuilt.osm.pbf');
const [source = existsSync(TOKYO) ? TOKYO : undefined, ...flags] = process.argv.slice(2);
const ABOVE_ALL_IDS = 1e11;

/** Of the commands that have ended and their children, from the kernel's count in 1/100 s. */
function childCpuSeconds() {
  const fields = readFileSync('/proc/self/stat', 'utf8').split(') ')[1].split(' ');
  return (Number(fields[13]) + Number(fields[14])) / 100;
}

const esle = new Esle();
const osm = path.join(esle.directory, 'map.osm.pbf');

async function time(run: string) {
  const [started, cpu] = [performance.now(), childCpuSeconds()];
  await esle.json('run', '--osm', osm, ...flags);
  const [seconds, cpuSeconds] = [(performance.now() - started) / 1000, childCpuSeconds() - cpu];
  const { manifest } = await Snapshot.open({ store: esle.store });
  const [[slowest, itsSeconds]] = Object.entries(manifest.stageSeconds).sort((a, b) => b[1] - a[1]);
  return { run, seconds, cpuSeconds, slowest: `${slowest} ${itsSeconds.toFixed(1)} s` };
}

/** The densest place is the dearest to redo. */
async function addBuilding() {
  const snapshot = await Snapshot.open({ store: esle.store });
  const [densest] = await snapshot.query(
    'SELECT lat, lon FROM cells JOIN counts USING (cell_id) ORDER BY building DESC LIMIT 1',
  );
  const [lon, lat] = [Number(densest.lon), Number(densest.lat)];
  const edit = new OsmMap(undefined, ABOVE_ALL_IDS);
  const headerBytes = edit.toPbf().length;
  edit.way(rectangle(lon, lat, lon + 0.0005, lat + 0.0005), { building: 'yes' });
  appendFileSync(osm, edit.toPbf().subarray(headerBytes));
}

writeFileSync(osm, source ? readFileSync(source) : makeTown().map.toPbf());
const runs = [await time('full'), await time('no change')];
await addBuilding();
runs.push(await time('one edit'));
const { cells } = await esle.json('diff');

const percent = (part: number, whole: number) => `${((100 * part) / whole).toFixed(1)}%`;
const rows = runs.map(({ run, seconds, cpuSeconds, slowest }) => ({
  run,
  seconds: +seconds.toFixed(1),
  share: percent(seconds, runs[0].seconds),
  'CPU seconds': +cpuSeconds.toFixed(1),
  'CPU share': percent(cpuSeconds, runs[0].cpuSeconds),
  'slowest stage': slowest,
}));
console.log(
  `${path.basename(source ?? 'a generated town')}: the edit changed ${cells.length} cells`,
);
console.log(formatTable(rows));
