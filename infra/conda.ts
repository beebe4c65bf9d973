/** Installs native programs from conda-forge into the cache, once each. */
import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { rm, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { promisify } from 'node:util';
import { codeOf, messageOf, SetupError } from '../core/errors.js';
import { cachePath } from './cache.js';
import { lock } from './lock.js';
import { log } from './log.js';

export const PACKAGES = {
  temporal: 'temporalio-cli=1.7.0',
  tensorflow: 'libtensorflow=2.19.1=cpu*',
  tensorflowCuda: 'libtensorflow=2.19.1=cuda12*',
  seaweedfs: 'seaweedfs=4.18',
};

export const MICROMAMBA = process.env.MAMBA_EXE ?? 'micromamba';

export const INSTALL_MICROMAMBA =
  'Install micromamba (https://mamba.readthedocs.io/en/latest/installation/micromamba-installation.html) ' +
  'and put it on PATH.';

/** Runs a set-up tool and returns what it printed. `remedy` says what to do if it is missing. */
export async function runTool(tool: string, args: string[], remedy: string): Promise<string> {
  try {
    return (await promisify(execFile)(tool, args, { maxBuffer: 64 << 20 })).stdout.trim();
  } catch (error) {
    if (codeOf(error) === 'ENOENT') throw new SetupError(`${tool} was not found. ${remedy}`);
    throw new SetupError(messageOf(error).slice(-2000));
  }
}

export function prefixOf(spec: string): string {
  return cachePath('conda', spec.replace(/[^\w.]+/g, '-').replace(/-$/, ''));
}

/** Written last, so that an interrupted install is done again. */
const markerOf = (spec: string): string => path.join(prefixOf(spec), '.installed');

export const isInstalled = (spec: string): boolean => existsSync(markerOf(spec));

/** Returns the directory that the package, and any companions, are installed in. */
export async function install(spec: string, ...companions: string[]): Promise<string> {
  const prefix = prefixOf(spec);
  if (isInstalled(spec)) return prefix;
  if (process.platform !== 'linux') throw new SetupError('esle runs its workflows on Linux only.');

  using _ = await lock(cachePath('conda'));
  if (isInstalled(spec)) return prefix;
  log.info(`Installing ${spec} from conda-forge into ${prefix}`);
  await rm(prefix, { recursive: true, force: true });
  const options = [
    '--yes',
    '--quiet',
    '--override-channels',
    '--channel',
    'conda-forge',
    '--prefix',
    prefix,
  ];
  await runTool(
    MICROMAMBA,
    ['create', ...options, spec, ...companions],
    `esle needs it to install ${spec}. ${INSTALL_MICROMAMBA}`,
  );
  await writeFile(markerOf(spec), '');
  return prefix;
}
