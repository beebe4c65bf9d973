/** The ranker's training lists: each move's destination among a sample of its other candidates. */
import { type Random, seeded } from '../../random.js';
import { type Checkins, type Move, situationOf } from '../checkins.js';
import type { Tensor } from '../factors.js';
import { History, replay } from '../history.js';
import { fitLbpr } from '../lbpr.js';
import { plackettLuce } from '../likelihoods.js';
import type { Tuning } from '../method.js';
import type { Lesson } from '../protocols.js';
import { below } from '../sgd.js';
import type { Candidates } from './candidates.js';
import { Features, type Sources } from './features.js';

export const LIST_LENGTH = 20;
/** Only the latest moves become lists, which bounds memory. Earlier ones still make the history. */
const MOST_LISTS = 80_000;
const LBPR_STAGES = 3;
export const LBPR_TUNING: Tuning = { dimensions: 10, penalty: 0.04 };

/** The logit of an empty place in a list. */
const ABSENT = -1e4;

export interface TrainingList {
  move: Move;
  situation: Float32Array;
  /** LIST_LENGTH rows, the destination first. */
  candidates: Float32Array;
  /** The logarithm of how many candidates each row stands for. */
  offsets: Float32Array;
}

export interface Course {
  checkins: Checkins;
  lesson: Lesson;
  sources: Omit<Sources, 'tensor'>;
  isTimed: boolean;
  usesLbpr: boolean;
  seed: number;
}

export const fitCategories = ({ checkins, seed }: Course, moves: readonly Move[]): Tensor =>
  fitLbpr({ checkins, seed, tuning: LBPR_TUNING }, moves, plackettLuce);

/** All of the closest rivals, and samples of the rest: more of whichever kind the destination is. */
function rivalsOf(
  { known, others }: Candidates,
  destination: number,
  random: Random,
): { poi: number; offset: number }[] {
  const rivals: { poi: number; offset: number }[] = [];
  const sample = (pois: number[], most: number): void => {
    const count = Math.min(most, pois.length);
    const offset = Math.log(pois.length / count);
    for (let left = pois.length; left > pois.length - count; left--) {
      const index = below(left, random);
      rivals.push({ poi: pois[index], offset });
      pois[index] = pois[left - 1];
    }
  };
  const isRival = (poi: number): boolean => poi !== destination;
  const visited = known.map(({ poi }) => poi).filter(isRival);
  const [closest, further] = others.has(destination) ? [3, 3] : [9, 6];
  sample(visited.slice(0, closest), closest);
  sample(visited.slice(closest), further);
  sample([...others.keys()].filter(isRival), LIST_LENGTH - 1 - rivals.length);
  return rivals;
}

function listOf(features: Features, move: Move, poi: number, random: Random): TrainingList[] {
  const { candidates } = features;
  if (!candidates.others.has(poi) && !candidates.known.some((place) => place.poi === poi))
    return [];
  const entries = [{ poi, offset: 0 }, ...rivalsOf(candidates, poi, random)];
  while (entries.length < LIST_LENGTH) entries.push({ poi, offset: ABSENT });
  const rows: number[] = [];
  for (const entry of entries) features.describe(entry.poi, rows);
  return [
    {
      move,
      situation: new Float32Array(features.ofSituation()),
      candidates: new Float32Array(rows),
      offsets: new Float32Array(entries.map(({ offset }) => offset)),
    },
  ];
}

/**
 * LBPR is fitted again at a few points in time, each time on the moves that had ended by then. One
 * fit on all of them would have seen every answer, and the network would learn to trust it too much.
 */
export function* trainingLists(course: Course): Generator<TrainingList> {
  const { checkins, lesson, isTimed, usesLbpr } = course;
  const random = seeded('lists', course.seed);
  const moves = lesson.moves.slice(-MOST_LISTS);
  const stageLength = Math.ceil(moves.length / LBPR_STAGES);
  const history = new History(checkins);
  let sources: Sources = course.sources;
  let done = 0;
  for (const move of replay(history, checkins, lesson.rows, moves)) {
    if (usesLbpr && done++ % stageLength === 0) {
      const ended = lesson.moves.filter(({ to }) => to <= move.from);
      sources = { ...sources, tensor: fitCategories(course, ended) };
    }
    const features = new Features(sources, history, situationOf(checkins, move, isTimed));
    yield* listOf(features, move, checkins.rows.poi[move.to], random);
  }
}
