/**
 * Times the trainer on one device, from stored images to updated weights, and prints JSON.
 *
 *   trainee DEVICE WINDOWS_FILE fast|paper WINDOWS_AT_ONCE SECONDS
 */
import { readFileSync } from 'node:fs';
import { setImmediate as yieldToEvents } from 'node:timers/promises';
import { deserialize } from 'node:v8';
import * as tf from '@tensorflow/tfjs';
import { describeDevice, type DeviceChoice } from '../../core/learn/device.js';
import { embedImages } from '../../core/learn/embed.js';
import type { Profile } from '../../core/learn/model.js';
import { PROFILES } from '../../core/learn/profiles.js';
import type { Example } from '../../core/learn/sample.js';
import { Training } from '../../core/learn/train.js';
import { useDevice } from '../../infra/backend.js';

const [choice, file, profile, windowsAtOnce, seconds] = process.argv.slice(2) as [
  DeviceChoice,
  string,
  Profile,
  string,
  string,
];
const device = await useDevice(choice);
const { batch, dimensions } = PROFILES[profile];
const stored: Example[] = deserialize(readFileSync(file))[profile];
const examples = stored.slice(0, stored.length - (stored.length % batch));
const recipe = { profile, dimensions, seed: 0, epochs: 1000 };
using training = new Training(examples, recipe, { windowsAtOnce: Number(windowsAtOnce) });

/** Milliseconds in each kernel of libtensorflow. On a GPU that is only the time to launch it. */
const kernels: Record<string, number> = {};
function timeKernels() {
  const backend = tf.backend() as unknown as {
    binding: { executeOp: (...args: string[]) => unknown };
  };
  const { binding } = backend;
  const value = (name: string, ...args: string[]) => {
    const started = performance.now();
    const outputs = binding.executeOp(name, ...args);
    kernels[name] = (kernels[name] ?? 0) + performance.now() - started;
    return outputs;
  };
  backend.binding = Object.create(binding, { executeOp: { value } });
}

/** Returns once the device has finished. */
async function trainFor(ms: number) {
  const [started, step] = [performance.now(), training.step];
  do await training.advance().then(() => yieldToEvents());
  while (performance.now() - started < ms);
  await training.epochLosses();
  return { ms: performance.now() - started, steps: training.step - step };
}

await trainFor(2000);
if (device.kind !== 'webgpu') timeKernels();
const { ms, steps } = await trainFor(1000 * Number(seconds));
const shares = Object.entries(kernels).map(([name, spent]) => [name, spent / ms] as const);

const [weights, images] = [await training.weights(), examples.map(({ image }) => image)];
await embedImages(recipe, weights, images.slice(0, batch));
const started = performance.now();
await embedImages(recipe, weights, images);

const result = {
  device: describeDevice(device),
  trained: (1000 * steps * batch) / ms,
  embedded: (1000 * images.length) / (performance.now() - started),
  shares: Object.fromEntries(shares.sort(([, a], [, b]) => b - a)),
};
process.stdout.write(`${JSON.stringify(result)}\n`, () => process.exit());
