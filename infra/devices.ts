/** Sets up what a device needs. backend.ts loads it, in the trainer's process. */
import { messageOf, SetupError } from '../core/errors.js';
import type { DeviceChoice } from '../core/learn/device.js';
import { PACKAGES, runTool } from './conda.js';
import { log } from './log.js';
import { installTensorFlow, tensorFlowEnvironment } from './tensorflow.js';

/** The first GPU's name, if there is a driver. */
async function findNvidiaGpu(): Promise<string | undefined> {
  const query = ['--query-gpu=name', '--format=csv,noheader'];
  const names = await runTool('nvidia-smi', query, '').catch(() => '');
  return names.split('\n')[0] || undefined;
}

/** The builds of libtensorflow to try, best first. */
export async function buildsFor(choice: DeviceChoice): Promise<string[]> {
  if (choice === 'webgpu') return [];
  if (process.env.ESLE_TENSORFLOW) return [process.env.ESLE_TENSORFLOW];
  const hasDriver = choice !== 'cpu' && (await findNvidiaGpu()) !== undefined;
  if (choice !== 'cuda')
    return [...(hasDriver ? [PACKAGES.tensorflowCuda] : []), PACKAGES.tensorflow];
  if (hasDriver) return [PACKAGES.tensorflowCuda];
  throw new SetupError('--device cuda: nvidia-smi finds no GPU here. Install the NVIDIA driver.');
}

/** Installs what the device needs, and returns the environment of a process that is to use it. */
export async function environmentFor(choice: DeviceChoice): Promise<NodeJS.ProcessEnv> {
  const builds = await buildsFor(choice);
  for (const build of builds) {
    try {
      await installTensorFlow(build);
    } catch (error) {
      if (build === builds.at(-1)) throw error;
      log.warn(`Going on without CUDA, as ${build} did not install: ${messageOf(error)}`);
      continue;
    }
    const gpu =
      choice === 'cpu'
        ? { CUDA_VISIBLE_DEVICES: '-1' }
        : { ESLE_NVIDIA_GPU: await findNvidiaGpu() };
    return { ...tensorFlowEnvironment(build), ...gpu };
  }
  return process.env;
}
