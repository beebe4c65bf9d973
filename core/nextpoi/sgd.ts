/** The one training loop of LBPR and its baselines: draw a list, then climb its log posterior. */
import type { Random } from '../random.js';
import type { Likelihood } from './likelihoods.js';

/** A user at an item, which is a category or a POI. */
export interface Context {
  user: number;
  item: number;
}

/** Items that may come next, the preferred first, with how often they did. */
export interface List<C = Context> {
  context: C;
  items: number[];
  counts: readonly number[];
}

export interface Model<C = Context> {
  score(context: C, item: number): number;
  /** Moves what the score depends on by rate × (slope × its gradient − λ × itself). */
  climb(context: C, item: number, slope: number, rate: number): void;
}

const EPOCHS = 20;
/** A small file would otherwise get too few steps to leave its random start. */
const LEAST_STEPS = 20_000;
const FIRST_RATE = 0.1;

export const below = (limit: number, random: Random): number => Math.floor(random() * limit);

export const pick = <T>(items: readonly T[], random: Random): T =>
  items[below(items.length, random)];

/** Calls `step` with a rate that falls to zero. */
export function anneal(examples: number, step: (rate: number) => void): void {
  const steps = Math.max(LEAST_STEPS, EPOCHS * examples);
  for (let done = 0; done < steps; done++) step(FIRST_RATE * (1 - done / steps));
}

export function fit<C>(
  model: Model<C>,
  likelihood: Likelihood,
  examples: number,
  draw: () => List<C>,
): void {
  const slopes: number[] = [];
  anneal(examples, (rate) => {
    const { context, items, counts } = draw();
    const scores = items.map((item) => model.score(context, item));
    likelihood(scores, counts, slopes);
    for (let n = 0; n < items.length; n++) model.climb(context, items[n], slopes[n], rate);
  });
}
