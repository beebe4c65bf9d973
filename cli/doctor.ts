import { existsSync } from 'node:fs';
import { Trainer } from '../activities/trainer.js';
import { messageOf, SetupError } from '../core/errors.js';
import { describeDevice, type DeviceChoice } from '../core/learn/device.js';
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
import { buildsFor, environmentFor } from '../infra/devices.js';
import { bindingOf, COMPILER, INSTALL_COMPILER } from '../infra/tensorflow.js';
import { connectToCluster, usesOwnCluster } from '../worker/cluster.js';
import { addressFrom, type CommonFlags } from './config.js';
import { printRows } from './output.js';

const NOT_YET = 'not installed yet; the first run, or `esle doctor --install`, does it';

/** WebGPU needs no build of TensorFlow. */
async function isDeviceSetUp(choice: DeviceChoice): Promise<boolean> {
  const builds = await buildsFor(choice);
  return builds.length === 0 || builds.some((build) => existsSync(bindingOf(build)));
}

async function describeTrainer(choice: DeviceChoice): Promise<string> {
  if (!(await isDeviceSetUp(choice))) return NOT_YET;
  using trainer = new Trainer(choice);
  return `loads, and runs on ${describeDevice(await trainer.tasks().device(null))}`;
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

export async function doctor(
  flags: CommonFlags & { install?: boolean; device: DeviceChoice },
): Promise<void> {
  const { store } = addressFrom(flags);
  if (flags.install) {
    await install(PACKAGES.temporal);
    await environmentFor(flags.device);
  }
  // The two tools matter only until they have done their work.
  const isSetUp =
    (await isDeviceSetUp(flags.device).catch(() => false)) &&
    (usesOwnCluster() || isInstalled(PACKAGES.temporal));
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
    tensorflow: () => describeTrainer(flags.device),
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
