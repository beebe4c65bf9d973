/** The child process that holds TensorFlow. See trainer.ts. */
import { SetupError } from '../core/errors.js';
import { answer, type Call } from '../core/remote.js';
import { useNativeBackend } from '../infra/tensorflow-backend.js';
import { embed } from './embed.js';
import * as nextPoi from './next-poi/trainer-tasks.js';
import { train } from './train.js';
import { deviceFor, type TrainerContext, type TrainerMessage } from './trainer.js';

const send = (message: TrainerMessage): void => void process.send?.(message);

// Ctrl-C and systemd signal the whole process group, but the worker decides when its trainer stops.
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => undefined);
process.on('disconnect', () => process.kill(process.pid, 'SIGKILL'));

const context = useNativeBackend().then((device): TrainerContext => ({
  device,
  report: (advance) => {
    send({ advance });
  },
}));
const tasks = {
  train,
  embed,
  ...nextPoi,
  device: (_: null, { device }: TrainerContext): string => device,
};
export type TrainerTasks = typeof tasks;

function lackCuda(): never {
  throw new SetupError(
    '--device cuda: TensorFlow finds no GPU here. Check the driver, and choose a CUDA build with ESLE_TENSORFLOW.',
  );
}

process.on('message', (call: Call) => {
  void context.then(async (context) => {
    const isMisplaced = deviceFor(call) === 'cuda' && context.device !== 'cuda';
    send(await answer(isMisplaced ? { [call.name]: lackCuda } : tasks, call, context));
  });
});
