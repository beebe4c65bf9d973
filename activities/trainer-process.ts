/** The child process that holds TensorFlow. See trainer.ts. */
import { describeDevice, type Device, type DeviceChoice } from '../core/learn/device.js';
import { answer, failure } from '../core/remote.js';
import { useDevice } from '../infra/backend.js';
import { embed } from './embed.js';
import * as nextPoi from './next-poi/trainer-tasks.js';
import { train } from './train.js';
import type { TrainerCall, TrainerContext, TrainerMessage } from './trainer.js';
import type { Report } from './types.js';

const send = (message: TrainerMessage): void => void process.send?.(message);

// Ctrl-C and systemd signal the whole process group, but the worker decides when its trainer stops.
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => undefined);
process.on('disconnect', () => process.kill(process.pid, 'SIGKILL'));

const tasks = {
  train,
  embed,
  ...nextPoi,
  device: (_: null, { device }: TrainerContext): Device => device,
};
export type TrainerTasks = typeof tasks;

let loading: Promise<Device> | undefined;

async function load(): Promise<Device> {
  const device = await useDevice(process.argv[2] as DeviceChoice);
  send({ device });
  return device;
}

process.on('message', ({ parts, ...call }: TrainerCall) => {
  void (loading ??= load())
    .then((device) => {
      const report: Report = (advance) =>
        send({ advance: { ...advance, device: describeDevice(device) } });
      return answer(tasks, call, { device, parts, report } satisfies TrainerContext);
    }, failure)
    .then(send);
});
