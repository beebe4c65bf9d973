/** Crawls a plan the size of Japan from a loopback server with tiny replies, killed half-way. */
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { range } from '../core/collections.js';
import { Esle, until } from '../test/support/cli.js';
import { OsmMap } from '../test/support/osm.js';
import { OverpassServer } from '../test/support/overpass.js';
import { shardsOf } from '../test/support/province.js';
import { connectToCluster } from '../worker/cluster.js';
import './support/tidy.js';

const map = new OsmMap();
for (const i of range(36 * 33)) {
  map.node([134.1 + 0.2 * (i % 36), 32.1 + 0.2 * Math.floor(i / 36)], { amenity: 'cafe' });
}
const server = new OverpassServer(map);
using overpass = await server.start();
const esle = new Esle();
const flags = ['--overpass', overpass.url, '--bbox', '134,32,141,38.325', '--grid', 'jis'];

const peak = { megabytes: 0, cpuSeconds: new Map<number, number>() };
function start() {
  const run = esle.start('run', ...flags, '--until', 'crawl');
  const pid = run.child.pid!;
  const timer = setInterval(() => {
    const [status, stat] = ['status', 'stat'].map((name) =>
      readFileSync(`/proc/${pid}/${name}`, 'utf8'),
    );
    peak.megabytes = Math.max(
      peak.megabytes,
      Number(/VmHWM:\s*(\d+)/.exec(status)?.[1] ?? 0) / 1024,
    );
    const [user, system] = stat.split(') ')[1].split(' ').slice(11).map(Number);
    peak.cpuSeconds.set(pid, (user + system) / 100);
  }, 100);
  run.child.on('exit', () => clearInterval(timer));
  return run;
}

const plan = await esle.json('plan', ...flags);
const startedAt = Date.now();
const first = start();
await until(() => server.log.length >= plan.requests / 2, 'half of the crawl', 3600);
first.child.kill('SIGKILL');
execFileSync('pkill', ['-9', '-f', `${esle.store}/.temporal`]);
await first.ended;
const { code, stderr } = await start().ended;
if (code !== 0) throw new Error(stderr);
const seconds = (Date.now() - startedAt) / 1000;

await using cluster = await connectToCluster(esle.store);
const histories = [];
for await (const { workflowId, runId } of cluster.client.workflow.list()) {
  histories.push(
    (await cluster.client.workflow.getHandle(workflowId, runId).describe()).historyLength,
  );
}
console.table({
  cells: plan.cells,
  shards: (await shardsOf(esle)).length,
  blocks: plan.total,
  requests: server.log.length,
  'cells per request': Math.round(plan.cells / server.log.length),
  'longest history (events)': Math.max(...histories),
  'peak memory of the worker (MB)': Math.round(peak.megabytes),
  'CPU of the worker (s)': Math.round([...peak.cpuSeconds.values()].reduce((a, b) => a + b)),
  'wall time (s)': Math.round(seconds),
});
