import { existsSync } from 'node:fs';
import { Trainer } from '../activities/trainer.js';
import { messageOf, SetupError } from '../core/errors.js';
import { listRegions } from '../core/store/manifest.js';
import { openStore } from '../core/store/store.js';
import { cachePath } from '../infra/cache.js';
import {
  install,
  INSTALL_MICROMAMBA,
  isInstalled,
  MICROMAMBA,
  PACKAGES,
  prefixOf,
  runTool,
} from '../infra/conda.js';
import { bindingPath, COMPILER, INSTALL_COMPILER, installTensorFlow } from '../infra/tensorflow.js';
import { connectToCluster, usesOwnCluster } from '../worker/cluster.js';
import { addressFrom, type CommonFlags } from './config.js';
import { printRows } from './output.js';

const NOT_YET = 'not installed yet; the first run, or `esle doctor --install`, does it';

async function describeTensorFlow(): Promise<string> {
  if (!existsSync(bindingPath())) return NOT_YET;
  using trainer = new Trainer();
  return `${PACKAGES.tensorflow} loads, and runs on ${await trainer.tasks().device(null)}`;
}

async function describeTemporal(store: string): Promise<string> {
  if (usesOwnCluster()) {
    await using cluster = await connectToCluster(store);
    return `the cluster at ${cluster.config.connectionOptions.address}, namespace ${cluster.client.options.namespace}`;
  }
  if (!isInstalled(PACKAGES.temporal)) return NOT_YET;
  return runTool(
    `${prefixOf(PACKAGES.temporal)}/bin/temporal`,
    ['--version'],
    `Delete ${prefixOf(PACKAGES.temporal)}.`,
  );
}

export async function doctor(flags: CommonFlags & { install?: boolean }): Promise<void> {
  const { store } = addressFrom(flags);
  if (flags.install) {
    await install(PACKAGES.temporal);
    await installTensorFlow();
  }
  // The two tools matter only until they have done their work.
  const isSetUp = existsSync(bindingPath()) && (usesOwnCluster() || isInstalled(PACKAGES.temporal));
  const version = (tool: string, remedy: string) => async (): Promise<string> => {
    const printed = runTool(tool, ['--version'], remedy);
    return (
      await (isSetUp ? printed.catch(() => 'not found, and no longer needed') : printed)
    ).split('\n')[0];
  };
  const checks: Record<string, () => string | Promise<string>> = {
    node: () => `${process.version} on ${process.platform}-${process.arch}`,
    cache: cachePath,
    micromamba: version(MICROMAMBA, INSTALL_MICROMAMBA),
    compiler: version(COMPILER, INSTALL_COMPILER),
    temporal: () => describeTemporal(store),
    tensorflow: describeTensorFlow,
    store: async () =>
      `${store}, regions: ${(await listRegions(await openStore(store))).join(', ') || 'none'}`,
  };

  const rows = await Promise.all(
    Object.entries(checks).map(async ([check, describe]) => {
      try {
        return { check, ok: true, found: await describe() };
      } catch (error) {
        return { check, ok: false, found: messageOf(error) };
      }
    }),
  );
  printRows(flags.json, rows);
  const failed = rows.filter(({ ok }) => !ok).map(({ check }) => check);
  if (failed.length > 0) throw new SetupError(`Not in order: ${failed.join(', ')}.`);
}
