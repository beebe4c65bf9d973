/** The site model, the flow model and their baselines. One setting serves every city. */
import type { Member, Methods } from './ensemble.js';
import type { Regression } from './linear.js';

type Loss = Regression['loss'];

const linear = (loss: Loss, penalty: number, ...inputs: Member['inputs']): Member => ({
  inputs,
  linear: { loss, penalty },
});

/** Shallow and slow: a city has a few hundred ports, and its cells hundreds of features. */
const trees = (loss: Loss, ...inputs: Member['inputs']): Member => ({
  inputs,
  boosting: {
    loss,
    trees: 150,
    depth: 3,
    rate: 0.04,
    rowShare: 0.5,
    columnShare: 0.1,
    penalty: 10,
  },
});

function siting(shrinkage: number, ...more: Member['inputs']): Methods {
  const onEmbedding = linear('logistic', 30 * shrinkage, 'embedding');
  return {
    esle: [
      more.length > 0 ? { ...onEmbedding, inputs: ['embedding', ...more] } : onEmbedding,
      linear('logistic', 100 * shrinkage, 'measures', 'contrast', ...more),
      trees('logistic', 'measures', 'contrast', 'embedding', ...more),
    ],
    embedding: [onEmbedding],
    counts: [trees('logistic', 'measures')],
    labels: [linear('logistic', 1, 'labels')],
  };
}

/** From the map alone, for wherever the ports around a cell must count as unknown. */
export const FROM_MAP = siting(1);

/** From the map and the ports around a cell. */
export const FROM_NETWORK = siting(1, 'network');

/** Only a city's broad habits hold in another. */
export const FROM_ELSEWHERE = siting(10);

export const BY_DISTANCE = [linear('logistic', 1, 'network')];

export const FLOW: Methods = {
  esle: [
    linear('squared', 100, 'embedding', 'network'),
    linear('squared', 300, 'measures', 'network'),
    trees('squared', 'measures', 'network'),
  ],
  embedding: [linear('squared', 100, 'embedding')],
  counts: [trees('squared', 'measures')],
  labels: [linear('squared', 10, 'labels')],
};
