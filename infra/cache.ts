import { randomUUID } from 'node:crypto';
import { mkdir, readdir, rm } from 'node:fs/promises';
import path from 'node:path';
import envPaths from 'env-paths';
import { lock, tryLock } from './lock.js';

export function cachePath(...parts: string[]): string {
  return path.resolve(process.env.ESLE_CACHE ?? envPaths('esle', { suffix: '' }).cache, ...parts);
}

export interface Scratch extends AsyncDisposable {
  path: string;
}

// Not the system's temporary directory, which is often held in memory.
const scratchRoot = (): string => path.resolve(process.env.ESLE_SCRATCH ?? cachePath(), 'scratch');
const SCRATCH_PREFIX = 'esle-';

const remove = (directory: string): Promise<void> =>
  rm(directory, { recursive: true, force: true, maxRetries: 3 });

/** A directory that lasts until it is disposed of or, after a crash, until the next sweep. */
export async function makeScratch(): Promise<Scratch> {
  const directory = path.join(scratchRoot(), SCRATCH_PREFIX + randomUUID());
  const held = await lock(directory);
  await mkdir(directory, { recursive: true });
  return {
    path: directory,
    async [Symbol.asyncDispose](): Promise<void> {
      await remove(directory);
      held[Symbol.dispose]();
    },
  };
}

export async function sweepScratch(): Promise<void> {
  await mkdir(scratchRoot(), { recursive: true });
  for (const name of await readdir(scratchRoot())) {
    const directory = path.join(scratchRoot(), name);
    const abandoned = name.startsWith(SCRATCH_PREFIX) ? await tryLock(directory) : undefined;
    if (abandoned) await remove(directory).finally(() => abandoned.close());
  }
}
