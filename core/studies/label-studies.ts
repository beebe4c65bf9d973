/** Tables I to III: how well each model tells the 18 labels. */
import { range } from '../collections.js';
import { measureLabels } from '../learn/label-quality.js';
import { type EncoderName, RESNET_NAMES } from '../learn/model.js';
import { encoderOf } from '../learn/profiles.js';
import { sampleWindows } from '../learn/sample.js';
import { hasLabel, LABELS } from '../map/labels.js';
import { mean } from '../metrics.js';
import { fixedLists, putTable } from '../store/arrow.js';
import type { Conclusion, Evidence, Outcome, Study } from './study.js';

const PERCENTAGES = [7, 21, 35, 49, 63, 90];
const PAPER_EPOCHS = 20;

async function scoreOutcomes({ store, outcomes }: Evidence): Promise<Conclusion> {
  const findings: Conclusion['findings'] = [];
  for (const { name, pieces, model } of outcomes) {
    for (const { metric, value } of (await measureLabels(store, pieces, model)).metrics) {
      const [protocol, measure] = metric.split('_');
      findings.push({ protocol, method: name, metric: measure, value });
    }
  }
  return { findings };
}

/** Gives every window each label's share among the training windows. */
async function statisticalBaseline({ store, lattice, outcomes }: Evidence): Promise<Outcome> {
  const { model, pieces } = outcomes[0];
  const { examples } = await sampleWindows(store, lattice, { ...model.recipe, profile: 'fast' });
  const shares = LABELS.map((label) =>
    mean(examples.map(({ counts }) => +hasLabel(label, counts))),
  );
  const guessed = pieces.map(async (piece) => {
    const values = new Float32Array(range(piece.expected).flatMap(() => shares));
    const labels = fixedLists({ values, width: LABELS.length });
    return { ...piece, vectors: await putTable(store, 'vectors', { labels }) };
  });
  return { name: 'statistical', model, pieces: await Promise.all(guessed) };
}

export const encoders: Study = {
  title: 'Table I: the labels, by encoder',
  cohort: 'held-out',
  isComparison: true,
  trials: (base) => {
    const names = new Set<EncoderName>(['cnn', ...RESNET_NAMES, encoderOf(base)]);
    return [...names].map((name) => ({
      name,
      // Starting weights fit one depth only.
      recipe: name === encoderOf(base) ? base : { ...base, encoder: name, weights: undefined },
    }));
  },
  conclude: async (evidence) =>
    scoreOutcomes({
      ...evidence,
      outcomes: [await statisticalBaseline(evidence), ...evidence.outcomes],
    }),
};

export const rotation: Study = {
  title: 'Table II: the labels, when the test windows are turned',
  cohort: 'held-out',
  trials: (recipe) => [
    { name: 'original', recipe },
    { name: 'rotated', recipe, isTurned: true },
  ],
  conclude: scoreOutcomes,
};

export const dataFraction: Study = {
  title: 'Table III: the labels, by the share of the data trained on',
  cohort: 'held-out',
  isComparison: true,
  // The paper's 90% is all of its training set.
  trials: (base) =>
    PERCENTAGES.map((percent) => ({
      name: `${percent}%`,
      recipe: {
        ...base,
        epochs: base.epochs ?? PAPER_EPOCHS,
        share: percent < 90 ? percent / 90 : undefined,
      },
    })),
  conclude: scoreOutcomes,
};
