/** The child process that holds TensorFlow. See trainer.ts. */
import { answer, type Call } from '../core/remote.js';
import { useNativeBackend } from '../infra/tensorflow-backend.js';
import { embed } from './embed.js';
import * as nextPoi from './next-poi/trainer-tasks.js';
import { train } from './train.js';
import type { TrainerContext, TrainerMessage } from './trainer.js';

const send = (message: TrainerMessage): void => void process.send?.(message);

// Ctrl-C reaches the whole process group, but the worker decides when its trainer stops.
process.on('SIGINT', () => undefined);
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

process.on('message', (call: Call) => {
  void context.then(async (context) => {
    send(await answer(tasks, call, context));
  });
});
