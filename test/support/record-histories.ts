/**
 * Records the histories that test/unit/replay.test.ts replays:
 *
 *   npm run build && npx tsx test/support/record-histories.ts
 *
 * Run it for a release. When the replay test fails in between, guard the change with `patched()`:
 * recording again would hide that runs in progress cannot survive it.
 */
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { homedir, hostname } from 'node:os';
import { fileURLToPath } from 'node:url';
import { gzipSync } from 'node:zlib';
import { createCanvas } from '@napi-rs/canvas';
import { historyToJSON } from '@temporalio/common/lib/proto-utils.js';
import { connectToCluster } from '../../worker/cluster.js';
import { Esle } from './cli.js';
import { newFile, TEMPORARY } from './files.js';
import { serve } from './http.js';
import { FAULTS, OverpassServer } from './overpass.js';
import { makeTown } from './town.js';

const PROJECT = fileURLToPath(new URL('../..', import.meta.url));
const HISTORIES = `${PROJECT}test/fixtures/histories`;

function scrub(key: string, value: unknown): unknown {
  if (typeof value !== 'string') return value;
  if (key === 'stackTrace') return '';
  if (key === 'data') return btoa(scrub('', atob(value)) as string);
  return value
    .replaceAll(TEMPORARY, '/data')
    .replaceAll(PROJECT, '/esle/')
    .replaceAll(homedir(), '/home')
    .replaceAll(`@${hostname()}`, '@host');
}

const { map } = makeTown();
const server = new OverpassServer(map);
using overpass = await server.start();
const tile = createCanvas(256, 256).encodeSync('png');
using tiles = await serve((_, response) => response.end(tile));
const esle = new Esle();

async function crawlPastFaults() {
  const faults = [FAULTS.noSlot, FAULTS.timedOut, FAULTS.badQuery, FAULTS.noCapacity];
  server.intercept = async () => {
    if (server.log.length === 5) {
      for (const command of ['pause', 'retry', 'resume'])
        await esle.json(command, '--name', 'crawl');
    }
    return faults.shift();
  };
  await esle.json(
    ...['run', '--name', 'crawl', '--overpass', overpass.url, '--bbox', '10.04,45.03,10.05,45.04'],
    ...['--profile', 'paper', '--tiles', `${tiles.origin}/{z}/{x}/{y}.png`, '--until', 'render'],
  );
}

try {
  await using cluster = await connectToCluster(esle.store);
  const osm = newFile('town.osm.pbf', map.toPbf());
  await esle.json('run', '--osm', osm, '--ports', 'osm:amenity=bicycle_rental', '--epochs', '1');
  await crawlPastFaults();

  rmSync(HISTORIES, { recursive: true, force: true });
  mkdirSync(HISTORIES, { recursive: true });
  let count = 0;
  for await (const { type, workflowId, runId } of cluster.client.workflow.list()) {
    const history = await cluster.client.workflow.getHandle(workflowId, runId).fetchHistory();
    const json = JSON.stringify({ workflowId, history: JSON.parse(historyToJSON(history), scrub) });
    writeFileSync(`${HISTORIES}/${type}-${++count}.json.gz`, gzipSync(json, { level: 9 }));
  }
  console.log(`Recorded ${count} histories in ${HISTORIES}`);
} finally {
  rmSync(TEMPORARY, { recursive: true, force: true, maxRetries: 5 });
}
