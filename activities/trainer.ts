import { type ChildProcess, fork } from 'node:child_process';
import pLimit from 'p-limit';
import { type Call, type Outcome, remote, type Remote } from '../core/remote.js';
import type { Settings } from '../core/settings.js';
import { built } from '../infra/paths.js';
import { installTensorFlow, tensorFlowEnvironment } from '../infra/tensorflow.js';
import type { TrainerTasks } from './trainer-process.js';
import type { Advance, Report } from './types.js';

export interface TrainerContext {
  device: string;
  report: Report;
}

/** Any task's input may ask for a device. */
export type Placement = Pick<Settings, 'device'>;

export const deviceFor = ({ input }: Call): Placement['device'] =>
  (input as Placement | null)?.device;

export type TrainerMessage = Outcome | { advance: Advance };

/**
 * Runs TensorFlow in a child process, one job at a time. A crash there costs one attempt and not
 * the worker, and a cancelled job is stopped by killing it.
 */
export class Trainer implements Disposable {
  private child?: ChildProcess;
  private hidesGpus = false;
  private errorOutput = '';
  private readonly turn = pLimit(1);

  tasks(signal?: AbortSignal, report?: Report): Remote<TrainerTasks> {
    return remote((call) => this.turn(() => this.send(call, signal, report)));
  }

  private async send(call: Call, signal?: AbortSignal, report?: Report): Promise<Outcome> {
    await installTensorFlow();
    signal?.throwIfAborted();
    const child = this.childFor(deviceFor(call) === 'cpu');
    const kill = (): void => void child.kill('SIGKILL');
    let onMessage: (message: TrainerMessage) => void = kill;
    let onClose: (code: number | null, signal: string | null) => void = kill;
    try {
      return await new Promise<Outcome>((resolve, reject) => {
        onMessage = (message): void => {
          if ('advance' in message) report?.(message.advance);
          else resolve(message);
        };
        onClose = (code, killedBy): void => {
          reject(
            new Error(`The trainer stopped (${killedBy ?? code}). ${this.errorOutput}`.trim()),
          );
        };
        signal?.addEventListener('abort', kill);
        child
          .on('message', onMessage)
          .on('close', onClose)
          .send(call, () => undefined);
      });
    } finally {
      signal?.removeEventListener('abort', kill);
      child.off('message', onMessage).off('close', onClose);
    }
  }

  /** TensorFlow chooses its device as it loads, so another device takes another process. */
  private childFor(hidesGpus: boolean): ChildProcess {
    if (this.child && hidesGpus === this.hidesGpus) return this.child;
    this.child?.removeAllListeners('close').kill('SIGKILL');
    this.hidesGpus = hidesGpus;
    return (this.child = this.start());
  }

  private start(): ChildProcess {
    const child = fork(built('activities/trainer-process.js'), {
      env: { ...tensorFlowEnvironment(), ...(this.hidesGpus && { CUDA_VISIBLE_DEVICES: '-1' }) },
      execArgv: [],
      stdio: ['ignore', 'ignore', 'pipe', 'ipc'],
    });
    this.errorOutput = '';
    child.stderr?.on(
      'data',
      (text) => (this.errorOutput = (this.errorOutput + String(text)).slice(-2000)),
    );
    return child.on('close', () => (this.child = undefined));
  }

  [Symbol.dispose](): void {
    this.child?.kill('SIGKILL');
  }
}
