import { existsSync, readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { quantile } from '../../core/metrics.js';
import { REAL_DATA } from '../../test/support/files.js';
import './tidy.js';

/** The path of a real data file. Where there is none, the benchmark ends and says why. */
export function realFile(name: string) {
  const file = path.join(REAL_DATA, name);
  if (existsSync(file)) return file;
  console.log(`skipped: ${name} is not in ${REAL_DATA} (set ESLE_DATA)`);
  return process.exit();
}

export const TOKYO = 'osm/tokyo-2021-rebuilt.osm.pbf';
export const DOCOMO = 'bike/tokyo/docomo_cycle_station_20241013.csv';

export const rounded = (value: number) => +value.toPrecision(3);
export const median = (values: number[]) => quantile(values, 0.5);

export async function secondsOf(work: () => unknown) {
  const started = performance.now();
  await work();
  return (performance.now() - started) / 1000;
}

/** A file of /proc, or nothing if its process has ended. */
function proc(file: string) {
  try {
    return readFileSync(`/proc/${file}`, 'utf8');
  } catch {
    return '';
  }
}

/** Follows the most memory that each process started with that setting has held, in MB. */
export function watchMemory(setting: string) {
  const peaks: Record<string, number> = {};
  const timer = setInterval(() => {
    for (const pid of readdirSync('/proc').filter(Number)) {
      if (!proc(`${pid}/environ`).includes(setting)) continue;
      const name = /trainer|keeper|start-dev/.exec(proc(`${pid}/cmdline`))?.[0] ?? 'worker';
      const megabytes = Number(/VmHWM:\s*(\d+)/.exec(proc(`${pid}/status`))?.[1] ?? 0) / 1024;
      peaks[name] = Math.max(peaks[name] ?? 0, Math.round(megabytes));
    }
  }, 500);
  return { peaks, [Symbol.dispose]: () => clearInterval(timer) };
}
