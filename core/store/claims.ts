/**
 * Keeps jobs and maintenance (gc, rollback) out of each other's way.
 *
 * Each side first writes its claim and then looks for the other's, so at least one of two that start
 * together sees the other. That needs only reads that see earlier writes, and no conditional write,
 * which some S3 servers lack.
 */
import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { readRecord, writeRecord } from './objects.js';
import { entriesIn, type Store } from './store.js';

/** A workflow that may be using anything in the store. */
export interface JobClaim {
  region: string;
  workflowId: string;
  /** Its first run, which outlasts a continue-as-new. */
  runId: string;
  startedAt: string;
}

export interface Maintenance extends AsyncDisposable {
  /** The jobs in progress. No other starts until this is disposed of. */
  jobs: JobClaim[];
  /** Throws if others may have taken this process for dead. Call it before each change. */
  check(): void;
}

/** Whether the claim's workflow is over. One that was terminated had no chance to say so. */
export type HasEnded = (claim: JobClaim) => Promise<boolean>;

const JOBS = 'claims/jobs';
const MAINTENANCE = 'claims/maintenance';
const RENEW_EVERY_MS = 5000;
const EXPIRY_MS = 90_000;

const keyOf = ({ runId }: JobClaim): string => `${JOBS}/${runId}.json`;

/** Writes the claim, and says whether anyone else is maintaining the store. */
async function isContested(store: Store, key: string, claim: unknown): Promise<boolean> {
  await writeRecord(store, key, claim);
  const entries = await entriesIn(store, 'claims');
  // Ages are by the store's clock, so that machines need not agree on the time.
  const now = Math.max(...entries.map(({ modified }) => +modified));
  return entries.some(
    (other) =>
      other.key.startsWith(MAINTENANCE) && other.key !== key && now - +other.modified < EXPIRY_MS,
  );
}

export async function claimForJob(
  store: Store,
  claim: JobClaim,
  signal?: AbortSignal,
): Promise<void> {
  while (await isContested(store, keyOf(claim), claim)) await sleep(500, undefined, { signal });
}

export const releaseJob = (store: Store, claim: JobClaim): Promise<void> =>
  store.delete(keyOf(claim));

async function jobsInProgress(store: Store, hasEnded: HasEnded): Promise<JobClaim[]> {
  const jobs: JobClaim[] = [];
  for (const { key } of await entriesIn(store, JOBS)) {
    const claim = await readRecord<JobClaim>(store, key);
    if (claim && (await hasEnded(claim))) await store.delete(key);
    else if (claim) jobs.push(claim);
  }
  return jobs;
}

/** Waits for any other maintenance to end. */
export async function claimForMaintenance(store: Store, hasEnded: HasEnded): Promise<Maintenance> {
  const key = `${MAINTENANCE}/${randomUUID()}.json`;
  while (await isContested(store, key, {})) {
    await store.delete(key);
    await sleep(200 + 800 * Math.random());
  }

  let renewedAt = Date.now();
  let renewal = Promise.resolve();
  const isHeld = (): boolean => Date.now() - renewedAt < EXPIRY_MS / 2;
  const renew = async (): Promise<void> => {
    const startedAt = Date.now();
    if (!isHeld()) return;
    await writeRecord(store, key, {});
    if (isHeld()) renewedAt = startedAt;
  };
  const timer = setInterval(() => {
    renewal = renewal.then(renew).catch(() => undefined);
  }, RENEW_EVERY_MS);
  const release = async (): Promise<void> => {
    clearInterval(timer);
    await renewal;
    await store.delete(key);
  };

  try {
    return {
      jobs: await jobsInProgress(store, hasEnded),
      check(): void {
        if (!isHeld()) throw new Error(`Lost the claim on ${store.location}. Try again.`);
      },
      [Symbol.asyncDispose]: release,
    };
  } catch (error) {
    await release();
    throw error;
  }
}
