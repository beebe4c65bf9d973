/** Four Tokyos on one worker and on two. Each worker is held to a core of its own. */
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { formatTable } from '../cli/output.js';
import { Snapshot } from '../core/store/snapshot.js';
import { holdDevServer } from '../infra/dev-server.js';
import { Esle } from '../test/support/cli.js';
import { newDirectory } from '../test/support/files.js';
import { manyTokyos } from './support/country.js';
import { rounded, secondsOf } from './support/measure.js';

const flags = await manyTokyos(4);
const allCores = /Cpus_allowed_list:\s*(\S+)/.exec(readFileSync('/proc/self/status', 'utf8'))![1];
const holdTo = (cores: string) => execFileSync('taskset', ['-pc', cores, String(process.pid)]);

async function time(cores: string[]): Promise<Record<string, number>> {
  using temporal = await holdDevServer(newDirectory());
  const esle = new Esle({ TEMPORAL_ADDRESS: temporal.address });
  const workers = [];
  for (const core of cores) {
    // A child inherits the cores of its parent.
    holdTo(core);
    workers.push(await esle.serve('worker'));
  }
  holdTo(allCores);
  try {
    // One model trains on one worker however many there are, so a short training will do.
    const whole = await secondsOf(() => esle.json('run', ...flags, '--epochs', '1'));
    return { ...(await Snapshot.open({ store: esle.store })).manifest.stageSeconds, whole };
  } finally {
    for (const { child } of workers) child.kill('SIGKILL');
  }
}

const [one, two] = [await time(['0']), await time(['0', '1'])];
const rows = Object.keys(one).map((stage) => ({
  stage,
  'one worker, s': rounded(one[stage]),
  'two workers, s': rounded(two[stage]),
  'times faster': +(one[stage] / two[stage]).toFixed(2),
}));
console.log(formatTable(rows));
