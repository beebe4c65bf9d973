/**
 * Training steps beside PyTorch's. Ours include the loading of data, and PyTorch's do not.
 *
 *   tsx bench/training.ts [auto|cuda|webgpu|cpu]
 */
import { execFileSync } from 'node:child_process';
import path from 'node:path';
import { formatTable } from '../cli/output.js';
import { sum } from '../core/collections.js';
import type { DeviceChoice } from '../core/learn/device.js';
import { environmentFor } from '../infra/devices.js';
import { newFile } from '../test/support/files.js';
import { rounded } from './support/measure.js';
import { python } from './support/peers.js';
import { tokyoWindows } from './support/windows.js';

const device = (process.argv[2] ?? 'cpu') as DeviceChoice;
const env = await environmentFor(device);
const windows = newFile('windows', await tokyoWindows());
const trainee = path.join(import.meta.dirname, 'support/trainee.ts');
const lessons = [
  { encoder: 'compact', profile: 'fast', batch: 32, seconds: 8 },
  { encoder: 'resnet18', profile: 'paper', batch: device === 'cpu' ? 16 : 64, seconds: 15 },
];

for (const { encoder, profile, batch, seconds } of lessons) {
  const args = ['--import=tsx', trainee, device, windows, profile, batch, seconds].map(String);
  const ours = JSON.parse(execFileSync(process.execPath, args, { env, encoding: 'utf8' }));
  const peer = await python('train.py', encoder, batch, seconds);
  const rates = {
    trained: ours.trained,
    PyTorch: peer,
    ratio: ours.trained / peer,
    embedded: ours.embedded,
  };
  console.log(`\n${encoder} on ${ours.device}, windows a second`);
  console.log(
    formatTable([
      Object.fromEntries(Object.entries(rates).map(([name, rate]) => [name, rounded(rate)])),
    ]),
  );

  const shares = Object.entries<number>(ours.shares);
  const outside = ['outside kernels', 1 - sum(shares.map(([, share]) => share))] as const;
  console.log(
    [...shares.slice(0, 8), outside]
      .map(([name, share]) => `${name} ${Math.round(100 * share)}%`)
      .join(', '),
  );
}
