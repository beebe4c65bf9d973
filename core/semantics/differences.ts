/** Label feature vectors (section IV-B): what is left of a window when its like without the label is subtracted. */
import { groupBy } from '../collections.js';
import { LABELS } from '../map/labels.js';
import { seeded, shuffled } from '../random.js';

export interface Labelled {
  vector: Float32Array;
  /** 0 or 1 for each of LABELS. */
  labels: ArrayLike<number>;
}

export interface Difference {
  label: string;
  /** The paper's interfering-class weight: how many other labels both windows have. */
  interference: number;
  vector: Float32Array;
}

/** "Less" counts as the absence of its class, so it has no feature vector and does not interfere. */
export const FEATURES = LABELS.filter(({ least }) => least > 0).map(({ name }) => name);

const COLUMNS = FEATURES.map((feature) => LABELS.findIndex(({ name }) => name === feature));

export function labelDifferences(
  windows: readonly Labelled[],
  wanted: readonly string[] = FEATURES,
): Difference[] {
  const alike = groupBy(shuffled(windows, seeded('pairs')), ({ labels }) =>
    COLUMNS.reduce((bits, column, i) => bits | (labels[column] << i), 0),
  );
  return wanted.flatMap((label) => {
    const bit = 1 << FEATURES.indexOf(label);
    return [...alike].flatMap(([bits, having]) => {
      const lacking = (bits & bit && alike.get(bits ^ bit)) || [];
      const interference = FEATURES.filter((_, i) => bits & (1 << i)).length - 1;
      return having.slice(0, lacking.length).map(({ vector }, pair) => ({
        label,
        interference,
        vector: vector.map((value, d) => value - lacking[pair].vector[d]),
      }));
    });
  });
}
