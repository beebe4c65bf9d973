/**
 * Times LBPR's fit, `esle next-poi train` and a recommendation, on check-ins at several sizes. A
 * size under 1 keeps that share of the users; a larger one repeats the city that many times.
 *
 *   tsx bench/next-poi.ts [sizes, by default 0.1,1] [checkins.csv]
 */
import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import path from 'node:path';
import { formatTable } from '../cli/output.js';
import { range, sum } from '../core/collections.js';
import { quantile } from '../core/metrics.js';
import type { Checkins } from '../core/nextpoi/checkins.js';
import { fitLbpr } from '../core/nextpoi/lbpr.js';
import { plackettLuce } from '../core/nextpoi/likelihoods.js';
import { wholeLesson } from '../core/nextpoi/protocols.js';
import { Recommender } from '../core/nextpoi/recommender.js';
import { readCheckins } from '../datasets/checkins.js';
import { commuters, csvOf } from '../test/support/checkins.js';
import { Esle } from '../test/support/cli.js';
import { newFile, REAL_DATA } from '../test/support/files.js';
import './support/tidy.js';

const NEW_YORK = path.join(REAL_DATA, 'checkins/nyc_getnext.csv.gz');
const [sizes = '0.1,1', source = existsSync(NEW_YORK) ? NEW_YORK : undefined] =
  process.argv.slice(2);

function resized(city: Checkins, size: number) {
  const copies = range(Math.ceil(size)).map((copy) => {
    const users = city.users.map((id) => `${id}/${copy}`);
    const pois = city.pois.map((poi) => ({ ...poi, id: `${poi.id}/${copy}`, lat: poi.lat - copy }));
    const [header, ...lines] = csvOf({ ...city, users, pois }).split('\n');
    const kept = lines.filter((_, row) => city.rows.user[row] < size * users.length);
    return [...(copy === 0 ? [header] : []), ...kept].join('\n');
  });
  return newFile('checkins.csv', copies.join('\n'));
}

function cpuSeconds(work: () => unknown) {
  const start = process.cpuUsage();
  work();
  const { user, system } = process.cpuUsage(start);
  return (user + system) / 1e6;
}

/** Samples the command and its trainer with `ps`, once a second. */
async function train(esle: Esle, file: string) {
  const started = performance.now();
  const { child, ended } = esle.start('next-poi', 'train', '--checkins', file);
  const cpu = new Map<number, number>();
  let megabytes = 0;
  const timer = setInterval(() => {
    const processes = execFileSync('ps', ['-eo', 'pid=,ppid=,rss=,cputimes='], {
      encoding: 'utf8',
    });
    for (const line of processes.trim().split('\n')) {
      const [pid, parent, kilobytes, seconds] = line.trim().split(/\s+/).map(Number);
      if (pid !== child.pid && parent !== child.pid) continue;
      cpu.set(pid, seconds);
      megabytes = Math.max(megabytes, Math.round(kilobytes / 1024));
    }
  }, 1000);
  const { code, stderr } = await ended.finally(() => clearInterval(timer));
  if (code !== 0) throw new Error(stderr);
  return {
    'train s': Math.round((performance.now() - started) / 1000),
    'train CPU s': sum(cpu.values()),
    'largest process MB': megabytes,
  };
}

async function measure(file: string) {
  const { checkins } = await readCheckins(file);
  const { moves } = wholeLesson(checkins);
  const tuning = { dimensions: 32, penalty: 0.04 };
  const lbpr = cpuSeconds(() => fitLbpr({ checkins, tuning, seed: 0 }, moves, plackettLuce));
  const esle = new Esle();
  const training = await train(esle, file);
  const recommender = await Recommender.open({ store: esle.store });
  const milliseconds = range(500).map((i) => {
    const start = performance.now();
    recommender.recommend({ user: checkins.users[i % checkins.users.length] });
    return performance.now() - start;
  });
  return {
    'check-ins': checkins.rows.user.length,
    'LBPR CPU s': +lbpr.toFixed(1),
    ...training,
    'recommend ms': +quantile(milliseconds, 0.5).toFixed(1),
  };
}

const city = source
  ? (await readCheckins(source)).checkins
  : commuters({ users: 1400, pois: 5000 });
const rows = [];
for (const size of sizes.split(',')) rows.push(await measure(resized(city, Number(size))));
console.log(formatTable(rows));
