/** The programs that esle is measured against, installed from conda-forge on first use. */
import { execFileSync } from 'node:child_process';
import { availableParallelism } from 'node:os';
import path from 'node:path';
import { install } from '../../infra/conda.js';
import { ALLOCATOR } from '../../infra/tensorflow.js';

const threads = String(availableParallelism());
const env = {
  ...process.env,
  ...ALLOCATOR,
  OMP_NUM_THREADS: threads,
  OSMIUM_POOL_THREADS: threads,
};

/** Runs a script of bench/peers, and parses the JSON that it prints. */
export async function python(script: string, ...args: (string | number)[]) {
  const interpreter =
    process.env.ESLE_PYTHON ??
    `${await install('pytorch-cpu=2.10.0', 'torchvision', 'numpy')}/bin/python`;
  const file = path.join(import.meta.dirname, '../peers', script);
  return JSON.parse(
    execFileSync(interpreter, [file, ...args.map(String)], { env, encoding: 'utf8' }),
  );
}

export async function installOsmium() {
  const program = `${await install('osmium-tool=1.19.0')}/bin/osmium`;
  return (...args: string[]) => void execFileSync(program, args, { env, stdio: 'ignore' });
}
