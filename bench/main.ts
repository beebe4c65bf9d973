/** Runs the benchmarks that are named, or all of them: `npm run bench -- extract training`. */
import { spawnSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { cpus } from 'node:os';
import path from 'node:path';

const folder = import.meta.dirname;
const all = readdirSync(folder).flatMap((file) => /^(?!main\.)(.+)\.ts$/.exec(file)?.[1] ?? []);
const names = process.argv.length > 2 ? process.argv.slice(2) : all;
const unknown = names.find((name) => !all.includes(name));
if (unknown) throw new Error(`There is no benchmark ${unknown}. There are: ${all.join(', ')}.`);

console.log(`${cpus().length} × ${cpus()[0].model}, Node ${process.version}`);
for (const name of names) {
  console.log(`\n# ${name}`);
  const script = path.join(folder, `${name}.ts`);
  const { status } = spawnSync(process.execPath, ['--import=tsx', script], { stdio: 'inherit' });
  if (status !== 0) process.exitCode = 1;
}
