import { type ChildProcess, fork } from 'node:child_process';
import pLimit from 'p-limit';
import { SetupError } from '../core/errors.js';
import {
  describeDevice,
  type Device,
  type DeviceChoice,
  DeviceMemoryError,
} from '../core/learn/device.js';
import { type Call, type Outcome, remote, type Remote } from '../core/remote.js';
import type { Settings } from '../core/settings.js';
import { environmentFor } from '../infra/devices.js';
import { log } from '../infra/log.js';
import { built } from '../infra/paths.js';
import type { TrainerTasks } from './trainer-process.js';
import type { Advance, Report } from './types.js';

export interface TrainerContext {
  device: Device;
  /** Into how many parts to cut each batch, because a whole one did not fit the device. */
  parts: number;
  report: Report;
}

/** Any task's input may ask for a device, in place of the worker's. */
export type Placement = Pick<Settings, 'device'>;

export type TrainerCall = Call & Pick<TrainerContext, 'parts'>;
export type TrainerMessage = Outcome | { advance: Advance } | { device: Device };

/** The largest batch has this many windows. */
const MOST_PARTS = 64;

/**
 * Runs TensorFlow in a child process, one job at a time. A crash there costs one attempt and not
 * the worker, and a cancelled job is stopped by killing it.
 */
export class Trainer implements Disposable {
  private running?: { child: ChildProcess; choice: DeviceChoice };
  private errorOutput = '';
  private readonly environments = new Map<DeviceChoice, NodeJS.ProcessEnv>();
  private readonly turn = pLimit(1);

  constructor(private readonly choice: DeviceChoice = 'auto') {}

  tasks(signal?: AbortSignal, report?: Report): Remote<TrainerTasks> {
    return remote((call) => this.turn(() => this.fit(call, signal, report)));
  }

  /** Installs what the device needs. Tasks do so too, if it was not done before. */
  async prepare(asked?: DeviceChoice): Promise<DeviceChoice> {
    const choice = asked && asked !== 'auto' ? asked : this.choice;
    if (!this.environments.has(choice)) this.environments.set(choice, await environmentFor(choice));
    return choice;
  }

  /** Halves the batches until they fit the device. Training goes on from its last checkpoint. */
  private async fit(call: Call, signal?: AbortSignal, report?: Report): Promise<Outcome> {
    const choice = await this.prepare((call.input as Placement | null)?.device);
    for (let parts = 1; ; parts *= 2) {
      signal?.throwIfAborted();
      const outcome = await this.send(this.childFor(choice), { ...call, parts }, signal, report);
      if ('value' in outcome) return outcome;
      // After a fault of the device, only a new process is sure to start clean.
      this[Symbol.dispose]();
      const { name, message } = outcome.error;
      if (name !== DeviceMemoryError.name) return outcome;
      if (parts === MOST_PARTS) {
        throw new SetupError(
          `The device has too little memory for one window at a time. Free it, or choose a smaller --encoder. ${message}`,
        );
      }
      log.warn(`Out of device memory, so each batch is now taken in ${2 * parts} parts`);
    }
  }

  private async send(
    child: ChildProcess,
    call: TrainerCall,
    signal?: AbortSignal,
    report?: Report,
  ): Promise<Outcome> {
    const kill = (): void => void child.kill('SIGKILL');
    let onMessage: (message: TrainerMessage) => void = kill;
    let onClose: (code: number | null, signal: string | null) => void = kill;
    try {
      return await new Promise<Outcome>((resolve, reject) => {
        onMessage = (message): void => {
          if ('advance' in message) report?.(message.advance);
          else if ('device' in message)
            log.info(message, `Device: ${describeDevice(message.device)}`);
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
  private childFor(choice: DeviceChoice): ChildProcess {
    if (this.running?.choice === choice) return this.running.child;
    this[Symbol.dispose]();
    const child = fork(built('activities/trainer-process.js'), [choice], {
      env: this.environments.get(choice),
      execArgv: [],
      stdio: ['ignore', 'ignore', 'pipe', 'ipc'],
    });
    this.errorOutput = '';
    child.stderr?.on(
      'data',
      (text) => (this.errorOutput = (this.errorOutput + String(text)).slice(-2000)),
    );
    this.running = { child, choice };
    return child.on('close', () => {
      if (this.running?.child === child) this.running = undefined;
    });
  }

  [Symbol.dispose](): void {
    this.running?.child.kill('SIGKILL');
    this.running = undefined;
  }
}
