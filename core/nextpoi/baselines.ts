/** The paper's factorised baselines, for categories or POIs. */
import { getOrAdd } from '../collections.js';
import { type Random, seeded } from '../random.js';
import { Atlas } from './atlas.js';
import { type Situation, situationOf } from './checkins.js';
import { MetricEmbedding, NONE, Tensor } from './factors.js';
import { gaussian, plackettLuce } from './likelihoods.js';
import { type Assignment, itemsOf, type Predictor, predictorOf } from './method.js';
import { below, fit, type Model, pick } from './sgd.js';
import { drawItem, shapeOf, transitionsOf } from './transitions.js';

/** FPMC-LR's region around the current POI. */
const REGION_KM = 20;
/** Puts every POI outside the region below all of those inside, and keeps their order. */
const OUTSIDE_REGION = 1000;
/** PRME's τ: after a longer gap the current POI no longer counts. */
const SEQUENCE_HOURS = 6;

const PAIR = [1, 0];

interface Variant {
  isSequential?: (situation: Situation) => boolean;
  isCandidate?: (item: number, next: number) => boolean;
}

function predictorFor(
  assignment: Assignment,
  model: Model,
  { isSequential, isCandidate }: Variant,
): Predictor {
  const { ofPoi } = itemsOf(assignment.checkins, assignment.level);
  return predictorOf(assignment, (situation) => {
    const items = isSequential?.(situation) === false ? [NONE] : ofPoi[situation.from.poi];
    const contexts = items.map((item) => ({ user: situation.user, item }));
    return (next) => {
      let score = isCandidate?.(items[0], next) === false ? -OUTSIDE_REGION : 0;
      for (const context of contexts) score += model.score(context, next);
      return score;
    };
  });
}

/** BPR: an observed transition against an unobserved one. */
function pairwise(
  assignment: Assignment,
  create: (random: Random) => Model,
  variant: Variant = {},
): Predictor {
  const { checkins, lesson, level, isTimed, seed } = assignment;
  const { isSequential, isCandidate } = variant;
  const random = seeded('bpr', seed);
  const model = create(random);
  const { items } = shapeOf(assignment);
  const transitions = transitionsOf(checkins, lesson.moves, level);
  fit(model, plackettLuce, transitions.length, () => {
    const { move, fibre, next } = pick(transitions, random);
    const isFit = (item: number): boolean =>
      isCandidate?.(fibre.item, item) !== false && !fibre.counts.has(item);
    const hasLapsed = isSequential?.(situationOf(checkins, move, isTimed)) === false;
    return {
      context: hasLapsed ? { user: fibre.user, item: NONE } : fibre,
      items: [next, drawItem(items, random, isFit)],
      counts: PAIR,
    };
  });
  return predictorFor(assignment, model, variant);
}

export const fpmc = (assignment: Assignment, variant?: Variant): Predictor =>
  pairwise(assignment, (random) => new Tensor(shapeOf(assignment), random), variant);

export function fpmcLr(assignment: Assignment): Predictor {
  const atlas = new Atlas(assignment.checkins.pois);
  return fpmc(assignment, { isCandidate: (from, to) => atlas.km(from, to) <= REGION_KM });
}

export const prme = (
  assignment: Assignment,
  stretch: (item: number, next: number) => number = () => 1,
): Predictor =>
  pairwise(assignment, (random) => new MetricEmbedding(shapeOf(assignment), random, stretch), {
    isSequential: ({ from, at }) => !at || at.time - from.time <= SEQUENCE_HOURS,
  });

export function prmeG(assignment: Assignment): Predictor {
  const atlas = new Atlas(assignment.checkins.pois);
  return prme(assignment, (from, to) => Math.sqrt(Math.sqrt(1 + atlas.km(from, to))));
}

/** Squared loss on each user's visits to each item, as log(1 + n) over the user's highest. */
function factorise(assignment: Assignment, fitsZeros: boolean): Predictor {
  const { checkins, lesson, level, seed } = assignment;
  const { count, ofPoi } = itemsOf(checkins, level);
  const matrix = new Map<number, Map<number, number>>();
  for (const row of lesson.rows) {
    const visits = getOrAdd(matrix, checkins.rows.user[row], () => new Map<number, number>());
    for (const item of ofPoi[checkins.rows.poi[row]]) visits.set(item, (visits.get(item) ?? 0) + 1);
  }
  const cells = [...matrix].flatMap(([user, visits]) => {
    const most = [...visits.values()].reduce((a, b) => Math.max(a, b));
    const ratingOf = (item: number): number => Math.log1p(visits.get(item) ?? 0) / Math.log1p(most);
    return [...visits.keys()].map((item) => ({ context: { user, item: NONE }, item, ratingOf }));
  });

  const random = seeded('mf', seed);
  const model = new Tensor(shapeOf(assignment), random);
  fit(model, gaussian, lesson.rows.length, () => {
    const { context, item, ratingOf } = pick(cells, random);
    const items = fitsZeros ? [item, below(count, random)] : [item];
    return { context, items, counts: items.map(ratingOf) };
  });
  return predictorFor(assignment, model, { isSequential: () => false });
}

/** Each observed cell is drawn with one from anywhere in its row, which is most often a zero. */
export const mf = (assignment: Assignment): Predictor => factorise(assignment, true);

export const pmf = (assignment: Assignment): Predictor => factorise(assignment, false);
