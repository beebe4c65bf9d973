/** Measures a predictor on held-out moves, always against every category or POI. */
import { getOrAdd } from '../collections.js';
import { mean, type Metric, summarise } from '../metrics.js';
import { type Checkins, type Move, situationOf } from './checkins.js';
import { History, replay } from './history.js';
import { type Predictor, topOf, without } from './method.js';

export const TASKS = ['category', 'poi', 'new-poi'] as const;
export type Task = (typeof TASKS)[number];

export type Measurement = Omit<Metric, 'protocol' | 'method'>;

const CUTOFFS = [1, 5, 10, 20];
const LONGEST = Math.max(...CUTOFFS);

/** The place of the best of the wanted items. A tie counts against it. */
export function rankOf(scores: Float64Array, wanted: readonly number[]): number {
  const best = Math.max(...wanted.map((item) => scores[item]));
  let rank = 1;
  for (let item = 0; item < scores.length; item++) {
    if (!(scores[item] < best) && !wanted.includes(item)) rank++;
  }
  return rank;
}

class Scoreboard {
  private readonly ranks: number[] = [];
  /** For the paper's precision: the list at each user's first target, and all they then visit. */
  private readonly users = new Map<number, { top: number[]; visited: Set<number> }>();

  add(user: number, scores: Float64Array, wanted: readonly number[]): void {
    const { visited } = getOrAdd(this.users, user, () => ({
      top: topOf(scores, LONGEST),
      visited: new Set<number>(),
    }));
    for (const item of wanted) visited.add(item);
    if (wanted.length > 0) this.ranks.push(rankOf(scores, wanted));
  }

  measure(task: Task): Measurement[] {
    if (this.ranks.length === 0) return [];
    const row = (metric: string, values: number[]): Measurement => {
      const { sd } = summarise(values);
      return { task, metric, value: mean(values), sd: sd && sd / Math.sqrt(values.length) };
    };
    const users = [...this.users.values()].filter(({ visited }) => visited.size > 0);
    const hits = (n: number): number[] => this.ranks.map((rank) => +(rank <= n));
    const reciprocals = this.ranks.map((rank) => 1 / rank);
    const precisions = (n: number): number[] =>
      users.map(
        ({ top, visited }) =>
          top.slice(0, n).filter((item) => visited.has(item)).length / visited.size,
      );
    return [
      ...CUTOFFS.map((n) => row(`acc@${n}`, hits(n))),
      row('mrr', reciprocals),
      ...CUTOFFS.map((n) => row(`p@${n}`, precisions(n))),
      { task, metric: 'targets', value: this.ranks.length },
    ];
  }
}

/** `sd` is the standard error of each mean. A new POI is ranked among those new to its user. */
export function evaluate(
  predict: Predictor,
  checkins: Checkins,
  targets: readonly Move[],
  isTimed: boolean,
): Measurement[] {
  const boards = { category: new Scoreboard(), poi: new Scoreboard(), 'new-poi': new Scoreboard() };
  const history = new History(checkins);
  for (const move of replay(history, checkins, checkins.rows.poi.keys(), targets)) {
    const situation = situationOf(checkins, move, isTimed);
    const { user } = situation;
    const scores = predict(situation, history);
    const poi = checkins.rows.poi[move.to];
    if (scores.category) boards.category.add(user, scores.category, checkins.pois[poi].categories);
    if (!scores.poi) continue;
    const visited = history.visitedBy(user);
    boards.poi.add(user, scores.poi, [poi]);
    boards['new-poi'].add(user, without(scores.poi, visited), visited.has(poi) ? [] : [poi]);
  }
  return TASKS.flatMap((task) => boards[task].measure(task));
}
