/**
 * Remembers finished work under a hash of what made it.
 *
 * A step writes its objects first and its receipt last. So a retry, a resumed run and tomorrow's
 * refresh all do the same thing: find the receipt, or do the step.
 */
import pMap from 'p-map';
import { keysIn, readRecord, sha256, writeRecord } from './objects.js';
import { REQUESTS_AT_ONCE, unlessDamaged } from './references.js';
import type { Store } from './store.js';

/** Raise a step's version when the same inputs would give another result. */
const STEP_VERSIONS = {
  crawl: 1,
  render: 1,
  train: 1,
  embed: 1,
  context: 1,
  labels: 1,
  siting: 2,
  trips: 1,
  overpass: 1,
  tiles: 1,
  study: 1,
  report: 2,
  'next-poi': 1,
};

export type Step = keyof typeof STEP_VERSIONS;

interface Receipt<Result> {
  result: Result;
  checksum: string;
}

export function recipeHash(step: Step, inputs: unknown): string {
  return sha256(JSON.stringify([step, STEP_VERSIONS[step], inputs]));
}

const receiptKey = (step: Step, inputs: unknown): string =>
  `steps/${step}/${recipeHash(step, inputs)}.json`;

/** The step's earlier result, if its receipt is sound and every object that it names exists. */
export async function recalled<Result>(
  store: Store,
  step: Step,
  inputs: unknown,
): Promise<Result | undefined> {
  const receipt = await readRecord<Receipt<Result>>(store, receiptKey(step, inputs)).catch(
    unlessDamaged,
  );
  if (!receipt?.result || receipt.checksum !== sha256(JSON.stringify(receipt.result))) {
    return undefined;
  }
  const present = await pMap(keysIn(receipt.result), (key) => store.has(key), REQUESTS_AT_ONCE);
  return present.every(Boolean) ? receipt.result : undefined;
}

export async function once<Result extends object>(
  store: Store,
  step: Step,
  inputs: unknown,
  perform: () => Promise<Result>,
): Promise<Result> {
  const earlier = await recalled<Result>(store, step, inputs);
  if (earlier) return earlier;

  const result = await perform();
  const receipt: Receipt<Result> = { result, checksum: sha256(JSON.stringify(result)) };
  await writeRecord(store, receiptKey(step, inputs), receipt);
  return result;
}
