/** Listwise Bayesian Personalized Ranking (He, Li and Liao, IJCAI 2017). */
import { seeded } from '../random.js';
import { Atlas } from './atlas.js';
import type { Catalogue, Move, Situation } from './checkins.js';
import { Tensor } from './factors.js';
import { type Likelihood, softmax } from './likelihoods.js';
import { type Assignment, type Predictor, predictorOf } from './method.js';
import { PAPER_LAW, spatialInfluence } from './power-law.js';
import { fit, pick } from './sgd.js';
import { drawList, shapeOf, transitionsOf } from './transitions.js';

const PAPER_LIST_LENGTH = 5;

export function fitLbpr(
  assignment: Pick<Assignment, 'checkins' | 'tuning' | 'seed' | 'listLength'>,
  moves: readonly Move[],
  likelihood: Likelihood,
): Tensor {
  const { checkins, seed, listLength = PAPER_LIST_LENGTH } = assignment;
  const random = seeded('lbpr', seed);
  const tensor = new Tensor(shapeOf({ ...assignment, level: 'category' }), random);
  const transitions = transitionsOf(checkins, moves, 'category');
  if (transitions.length === 0) return tensor;
  fit(tensor, likelihood, transitions.length, () =>
    drawList(pick(transitions, random), listLength, tensor.shape.items, random),
  );
  return tensor;
}

/** The paper's w: the softmax, over categories, of their scores from the current POI's. */
export function categoryWeights(
  tensor: Tensor,
  { pois }: Catalogue,
  { user, from }: Situation,
): Float64Array {
  const scores = new Float64Array(tensor.shape.items);
  for (const item of pois[from.poi].categories) {
    const context = { user, item };
    for (let next = 0; next < scores.length; next++) scores[next] += tensor.score(context, next);
  }
  return softmax(scores, scores);
}

export function weightOf(weights: Float64Array, categories: readonly number[]): number {
  let total = 0;
  for (const category of categories) total += weights[category];
  return total;
}

/**
 * The logarithm of the paper's score, (a·dᵏ) to the power of the POI's weight. Beyond a km the base
 * is less than 1, so there a likelier category ranks lower.
 */
export const paperScore = (km: number, weight: number): number =>
  weight * Math.log(spatialInfluence(PAPER_LAW, km));

export const lbpr =
  (likelihood: Likelihood) =>
  (assignment: Assignment): Predictor => {
    const { checkins, lesson, level } = assignment;
    const tensor = fitLbpr(assignment, lesson.moves, likelihood);
    const atlas = new Atlas(checkins.pois);
    return predictorOf(assignment, (situation) => {
      const weights = categoryWeights(tensor, checkins, situation);
      if (level === 'category') return (category) => weights[category];
      return (poi) =>
        paperScore(
          atlas.km(situation.from.poi, poi),
          weightOf(weights, checkins.pois[poi].categories),
        );
    });
  };
