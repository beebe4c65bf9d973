import { sum } from './collections.js';
import { type Columns, doubles, texts } from './store/arrow.js';
import { cosine } from './vectors.js';

/** A row of the `metrics` table. */
export interface Metric {
  task: string;
  protocol: string;
  method: string;
  metric: string;
  value: number;
  sd?: number;
}

export function metricColumns(metrics: readonly Metric[]): Columns {
  const names = ['task', 'protocol', 'method', 'metric'] as const;
  return {
    ...Object.fromEntries(names.map((name) => [name, texts(metrics.map((row) => row[name]))])),
    value: doubles(metrics.map(({ value }) => value)),
    sd: doubles(metrics.map(({ sd }) => sd)),
  };
}

export const mean = (values: readonly number[]): number => sum(values) / values.length;

/** The mean of repeated measurements, and their sample standard deviation. */
export function summarise(values: readonly number[]): Pick<Metric, 'value' | 'sd'> {
  const value = mean(values);
  const squares = sum(values.map((x) => (x - value) ** 2));
  return { value, sd: values.length > 1 ? Math.sqrt(squares / (values.length - 1)) : undefined };
}

/** Ranks from 1; equal values share the mean of theirs. */
export function ranksOf(values: readonly number[]): number[] {
  const order = values.map((_, i) => i).sort((a, b) => values[a] - values[b]);
  const ranks = new Array<number>(values.length);
  for (let start = 0, end = 1; start < order.length; start = end++) {
    while (end < order.length && values[order[end]] === values[order[start]]) end++;
    for (let i = start; i < end; i++) ranks[order[i]] = (start + end + 1) / 2;
  }
  return ranks;
}

/** The chance that a positive outscores a negative. NaN unless there are both. */
export function rocAuc(scores: readonly number[], isPositive: readonly boolean[]): number {
  const ranks = ranksOf(scores).filter((_, i) => isPositive[i]);
  const positives = ranks.length;
  return (
    (sum(ranks) - (positives * (positives + 1)) / 2) / (positives * (scores.length - positives))
  );
}

/** The mean of the precision at each positive, as scikit-learn defines it: ties count together. */
export function averagePrecision(
  scores: readonly number[],
  isPositive: readonly boolean[],
): number {
  const order = scores.map((_, i) => i).sort((a, b) => scores[b] - scores[a]);
  let found = 0;
  let counted = 0;
  let total = 0;
  order.forEach((row, seen) => {
    found += +isPositive[row];
    if (scores[order[seen + 1]] === scores[row]) return;
    total += ((found - counted) * found) / (seen + 1);
    counted = found;
  });
  return total / found;
}

export function spearman(a: readonly number[], b: readonly number[]): number {
  const middle = (a.length + 1) / 2;
  const [x, y] = [a, b].map((values) => ranksOf(values).map((rank) => rank - middle));
  return cosine(x, y);
}

/** With linear interpolation between the two nearest values. */
export function quantile(values: readonly number[], share: number): number {
  const sorted = Float64Array.from(values).sort();
  const position = share * (sorted.length - 1);
  const below = sorted[Math.floor(position)];
  return below + (position % 1) * (sorted[Math.ceil(position)] - below);
}
