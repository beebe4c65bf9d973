import type { Block } from '../../datasets/overpass/blocks.js';
import type { Wait } from './gate.js';

/** In blocks. Kept in the memo of the workflow that fetches them. */
export interface CrawlProgress {
  done: number;
  total: number;
  /** By earlier runs, so no part of this one's rate. */
  doneBefore: number;
  startedAt: number;
  retries: number;
  lastSetback?: string;
  waiting?: Wait;
  failed: { block: Block; reason: string }[];
}

const FAILURES_LISTED = 10;

export function describeBlock({ box: { west, south, east, north } }: Block): string {
  return `block ${[west, south, east, north].map((degrees) => degrees.toFixed(3)).join(',')}`;
}

const listed = ({ failed }: CrawlProgress): string[] =>
  failed
    .slice(0, FAILURES_LISTED)
    .map(({ block, reason }) => `  ${describeBlock(block)}: ${reason}`);

export function failureOf(progress: CrawlProgress): string {
  const { failed, done, total } = progress;
  return [
    `${failed.length} of ${total} blocks failed, so nothing was published:`,
    ...listed(progress),
    `The ${done} that were fetched are kept. \`esle retry\` asks for the rest alone.`,
  ].join('\n');
}

/** Markdown for the Temporal UI. What a server said is fenced, to stay text. */
export function describeCrawl(progress: CrawlProgress, isPaused: boolean): string {
  const { done, total, retries, failed, waiting, lastSetback } = progress;
  const perHour = (3600_000 * (done - progress.doneBefore)) / (Date.now() - progress.startedAt);
  const lines = [
    `${done} of ${total} blocks, ${retries} retries, ${failed.length} failed`,
    perHour > 0 &&
      `${Math.round(perHour)} blocks an hour, ${Math.ceil((60 * (total - done)) / perHour)} min left`,
    isPaused && 'paused',
    waiting && `waiting until ${new Date(waiting.until).toISOString()}: ${waiting.reason}`,
    lastSetback && `last setback: ${lastSetback}`,
    ...listed(progress),
  ];
  return ['```', ...lines.filter(Boolean), '```'].join('\n');
}
