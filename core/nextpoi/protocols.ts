/** How check-ins are divided into those to learn from and the moves to predict. */
import { groupBy, range } from '../collections.js';
import { InputError } from '../errors.js';
import { type Checkins, type Move, movesOf, type Split, SPLITS } from './checkins.js';

export type Protocol = 'paper' | 'trajectory';
export type HeldOut = Exclude<Split, 'train'>;

/** What a method may learn from. */
export interface Lesson {
  rows: number[];
  moves: Move[];
}

export interface Division {
  lesson: Lesson;
  targets: Move[];
}

const TRAJECTORY_GAP_SECONDS = 86_400;
const [TRAIN, VALIDATION, TEST] = SPLITS.keys();

const allRows = ({ rows }: Checkins): number[] => range(rows.user.length);

export function wholeLesson(checkins: Checkins, rows = allRows(checkins)): Lesson {
  return { rows, moves: movesOf(checkins, rows) };
}

/** LBPR's: each user's first 80% against the rest. Validation is the last eighth of that 80%. */
function byUser(checkins: Checkins, heldOut: HeldOut): Division {
  const rows = allRows(checkins);
  const [start, end] = heldOut === 'test' ? [8, 10] : [7, 8];
  const tenth = new Uint8Array(rows.length);
  for (const own of groupBy(rows, (row) => checkins.rows.user[row]).values()) {
    own.forEach((row, index) => (tenth[row] = Math.floor((10 * index) / own.length)));
  }
  return {
    lesson: wholeLesson(
      checkins,
      rows.filter((row) => tenth[row] < start),
    ),
    targets: movesOf(checkins, rows).filter(({ to }) => tenth[to] >= start && tenth[to] < end),
  };
}

/**
 * STHGCN's: the last check-in of each held-out trajectory, if training moves lead to its POI and
 * belong to its user. Unless the file says otherwise, the splits are the first 80% of the check-ins
 * and the two tenths after it, and a day without a check-in ends a trajectory.
 */
function byTrajectory(checkins: Checkins, heldOut: HeldOut): Division {
  const { user, poi, seconds, split, trajectory } = checkins.rows;
  const rows = allRows(checkins);
  const splitOf = (row: number): number =>
    split?.[row] ?? (row < 0.8 * rows.length ? TRAIN : row < 0.9 * rows.length ? VALIDATION : TEST);
  const isWithin = ({ from, to }: Move): boolean =>
    trajectory
      ? trajectory[from] === trajectory[to]
      : seconds[to] - seconds[from] <= TRAJECTORY_GAP_SECONDS;

  const training = rows.filter((row) => splitOf(row) === TRAIN);
  const moves = movesOf(checkins, training).filter(isWithin);
  const users = new Set(moves.map(({ to }) => user[to]));
  const pois = new Set(moves.map(({ to }) => poi[to]));

  const steps = movesOf(checkins, rows).filter(isWithin);
  const continued = new Set(steps.map(({ from }) => from));
  const targets = steps.filter(
    ({ to }) =>
      SPLITS[splitOf(to)] === heldOut &&
      !continued.has(to) &&
      users.has(user[to]) &&
      pois.has(poi[to]),
  );
  return { lesson: { rows: training, moves }, targets };
}

export function divide(checkins: Checkins, protocol: Protocol, heldOut: HeldOut): Division {
  return (protocol === 'paper' ? byUser : byTrajectory)(checkins, heldOut);
}

export function checkDivision({ lesson, targets }: Division, heldOut: HeldOut): void {
  if (lesson.moves.length > 0 && targets.length > 0) return;
  throw new InputError(
    `This protocol finds ${lesson.moves.length} moves to learn from and ${targets.length} ` +
      `${heldOut} moves to predict. It needs more check-ins for each user.`,
  );
}
