/** The paper's test of an input: logistic regression on repeated random 70/30 splits. */
import { range } from '../collections.js';
import { type Metric, rocAuc, summarise } from '../metrics.js';
import { seeded, shuffled } from '../random.js';
import { type Features, fitLinear, type LinearModel, linearOutput } from '../siting/linear.js';

const TRAINING_SHARE = 0.7;
export const SCORES = ['accuracy', 'precision', 'recall', 'f1', 'roc_auc', 'mcc'] as const;

export type Scores<Value = number> = Record<(typeof SCORES)[number], Value>;

/** A logit above zero predicts a positive. A ratio of nothing is 0, as in scikit-learn. */
export function scoreLogits(logits: readonly number[], isPositive: readonly boolean[]): Scores {
  const count = (actual: boolean, predicted: boolean): number =>
    logits.filter((logit, i) => isPositive[i] === actual && logit > 0 === predicted).length;
  const [tp, fp] = [count(true, true), count(false, true)];
  const [fn, tn] = [count(true, false), count(false, false)];
  const ratio = (above: number, below: number): number => (below > 0 ? above / below : 0);
  return {
    accuracy: (tp + tn) / logits.length,
    precision: ratio(tp, tp + fp),
    recall: ratio(tp, tp + fn),
    f1: ratio(2 * tp, 2 * tp + fp + fn),
    roc_auc: rocAuc(logits, isPositive),
    mcc: ratio(tp * tn - fp * fn, Math.sqrt((tp + fp) * (tp + fn) * (tn + fp) * (tn + fn))),
  };
}

export interface Classification {
  models: LinearModel[];
  scores: Scores<Pick<Metric, 'value' | 'sd'>>;
}

/** With `isBalanced`, each repeat draws as many of the larger class as the smaller one has. */
export function classify(
  positives: readonly Features[],
  negatives: readonly Features[],
  { repeats, isBalanced = true }: { repeats: number; isBalanced?: boolean },
): Classification {
  const size = isBalanced ? Math.min(positives.length, negatives.length) : Infinity;
  const runs = range(repeats).map((repeat) => {
    const random = seeded('split', repeat);
    const drawn = [positives, negatives].flatMap((rows, side) =>
      shuffled(rows, random)
        .slice(0, size)
        .map((row, i, { length }) => ({
          row,
          isPositive: side === 0,
          isTested: i >= Math.round(TRAINING_SHARE * length),
        })),
    );
    const [taught, tested] = [false, true].map((half) =>
      drawn.filter(({ isTested }) => isTested === half),
    );
    const model = fitLinear(
      taught.map(({ row }) => row),
      taught.map(({ isPositive }) => +isPositive),
      { loss: 'logistic', penalty: 1 },
    );
    const logits = tested.map(({ row }) => linearOutput(model, row));
    return {
      model,
      scores: scoreLogits(
        logits,
        tested.map(({ isPositive }) => isPositive),
      ),
    };
  });
  const summaries = SCORES.map((name) => [name, summarise(runs.map(({ scores }) => scores[name]))]);
  return {
    models: runs.map(({ model }) => model),
    scores: Object.fromEntries(summaries) as Classification['scores'],
  };
}
