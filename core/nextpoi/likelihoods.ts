/** The log-likelihoods of a list, as gradients with respect to its scores s₁ … sₖ. */

/** Writes ∂ ln p / ∂sₙ into `slopes`. `counts` are the observed frequencies χ, falling. */
export type Likelihood = (scores: number[], counts: readonly number[], slopes: number[]) => void;

/** `result` may be `values` itself. */
export function softmax<Values extends number[] | Float64Array>(
  values: ArrayLike<number>,
  result: Values,
): Values {
  const { length } = values;
  let highest = -Infinity;
  for (let i = 0; i < length; i++) highest = Math.max(highest, values[i]);
  let total = 0;
  for (let i = 0; i < length; i++) total += result[i] = Math.exp(values[i] - highest);
  for (let i = 0; i < length; i++) result[i] /= total;
  return result;
}

const spare: number[] = [];

/**
 * LBPR-MLE, and BPR when k = 2: ln p = Σₘ [sₘ − ln Zₘ], where Zₘ = Σ_{n ≥ m} exp sₙ.
 * Two running sums make it O(k), where the paper takes O(k²).
 */
export const plackettLuce: Likelihood = (scores, _, slopes) => {
  const shares = softmax(scores, spare);
  for (let m = scores.length - 1, tail = 0; m >= 0; m--) slopes[m] = tail += shares[m];
  for (let n = 0, inverses = 0; n < scores.length; n++) {
    inverses += 1 / slopes[n];
    slopes[n] = 1 - shares[n] * inverses;
  }
};

/** LBPR-NET: ln p = Σₘ tₘ ln qₘ, where t = softmax(χ) and q = softmax(s). */
export const topOne: Likelihood = (scores, counts, slopes) => {
  const predicted = softmax(scores, spare);
  softmax(counts, slopes);
  for (let n = 0; n < scores.length; n++) slopes[n] -= predicted[n];
};

/** MF and PMF: ln p = −Σₘ (χₘ − sₘ)² / 2. */
export const gaussian: Likelihood = (scores, counts, slopes) => {
  for (let n = 0; n < scores.length; n++) slopes[n] = counts[n] - scores[n];
};
