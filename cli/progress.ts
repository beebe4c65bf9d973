import type { Queue } from '../activities/index.js';
import { log } from '../infra/log.js';
import type { RunStatus } from '../worker/status.js';
import { formatDuration } from './output.js';

const LOG_EVERY_MS = 5000;
const BAR_WIDTH = 20;

export interface Pace {
  /** Units a second. */
  rate?: number;
  secondsLeft?: number;
}

export function paceOf(
  { done = 0, total = 0 }: RunStatus,
  since: { done: number; at: number },
): Pace {
  const rate = ((done - since.done) * 1000) / (Date.now() - since.at);
  return rate > 0 ? { rate, secondsLeft: (total - done) / rate } : {};
}

export function describeProgress(status: RunStatus, { rate, secondsLeft }: Pace): string {
  const { done = 0, total, unit, retries, failures, failedBlocks, waiting } = status;
  if (status.isStuck) {
    return 'stuck, perhaps after an upgrade: run `esle cancel`, then the same command';
  }
  return [
    status.isPaused && 'paused',
    total && `${Math.round(done)} of ${Math.ceil(total)} ${unit}`,
    waiting &&
      `waiting until ${waiting.until.replace(/\.\d+/, '')}` +
        (failures.includes(waiting.reason) ? '' : ` (${waiting.reason})`),
    failedBlocks.length > 0 && `${failedBlocks.length} failed`,
    rate && `${+rate.toPrecision(2)} ${unit}/s`,
    secondsLeft && `${formatDuration(secondsLeft)} left`,
    status.device && `on ${status.device}`,
    retries > 0 &&
      `retried ${retries}× (${failures.join('; ').replace(/\s+/g, ' ').slice(0, 200)})`,
  ]
    .filter(Boolean)
    .join(', ');
}

export function describeUnpolled(queues: Queue[], isLocal: boolean): string | undefined {
  if (queues.length === 0) return undefined;
  const remedy = isLocal
    ? 'Repeat the `esle run` command, or start `esle up`.'
    : `Start \`esle worker --queues ${queues.join(',')}\`.`;
  return `No worker polls the ${queues.join(' or ')} queue. ${remedy}`;
}

/** A line that redraws itself in a terminal, and a log record every few seconds elsewhere. */
export class ProgressDisplay {
  private stagesShown = 0;
  private loggedAt = 0;
  private loggedText = '';
  /** The first sight of this stage: a resumed one began long ago, and may be half done. */
  private since?: { stage?: string; done: number; at: number };

  update(status: RunStatus): void {
    this.clear();
    for (const { name, seconds } of status.stages.slice(this.stagesShown)) {
      if (seconds === undefined) break;
      log.info({ stage: name, seconds }, `${name}: done in ${formatDuration(seconds)}`);
      this.stagesShown++;
    }
    const { stage, done, total, unit, retries } = status;
    if (!stage || status.state !== 'RUNNING') return;

    if (done !== undefined && (this.since?.stage !== stage || done < this.since.done)) {
      this.since = { stage, done, at: Date.now() };
    }
    const isHeld = status.isPaused || status.isStuck || status.waiting !== undefined;
    const pace = this.since?.stage === stage && !isHeld ? paceOf(status, this.since) : {};
    const text = describeProgress(status, pace);
    if (process.stderr.isTTY) {
      const bar = '█'
        .repeat(Math.floor((BAR_WIDTH * (done ?? 0)) / (total ?? 1)))
        .padEnd(BAR_WIDTH, '░');
      process.stderr.write(
        `${stage.padEnd(8)} ${bar} ${text}`.slice(0, (process.stderr.columns || 80) - 1),
      );
    } else if (pace.rate || retries || isHeld) {
      if (Date.now() - this.loggedAt < LOG_EVERY_MS || text === this.loggedText) return;
      this.loggedText = text;
      this.loggedAt = Date.now();
      log.info({ stage, done, total, unit, retries, ...pace }, `${stage}: ${text}`);
    }
  }

  clear(): void {
    if (process.stderr.isTTY) process.stderr.write('\r\x1b[K');
  }
}
