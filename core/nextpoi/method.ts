/** What all methods have in common. */
import type { Catalogue, Checkins, Situation } from './checkins.js';
import type { History } from './history.js';
import type { Lesson } from './protocols.js';

export type Level = 'category' | 'poi';

/** The things that are ranked: categories, or POIs. */
export interface Items {
  count: number;
  /** Those that each POI stands for. */
  ofPoi: number[][];
}

export function itemsOf({ pois, categories }: Catalogue, level: Level): Items {
  return level === 'poi'
    ? { count: pois.length, ofPoi: pois.map((_, poi) => [poi]) }
    : { count: categories.length, ofPoi: pois.map((poi) => poi.categories) };
}

/** A score for every item of one level or both, the higher the likelier. */
export type Scores = Partial<Record<Level, Float64Array>>;

/** Its scores are valid until its next call. */
export type Predictor = (situation: Situation, history: History) => Scores;

export interface Tuning {
  dimensions: number;
  /** λ, the weight of the Gaussian prior. */
  penalty: number;
}

export interface Assignment {
  checkins: Checkins;
  lesson: Lesson;
  level: Level;
  /** Whether a method is told when the next visit takes place. */
  isTimed: boolean;
  seed: number;
  tuning: Tuning;
  /** LBPR's K. */
  listLength?: number;
}

/** Scores all items of the level, one at a time. */
export function predictorOf(
  { checkins, level }: Pick<Assignment, 'checkins' | 'level'>,
  scorerFor: (situation: Situation, history: History) => (item: number) => number,
): Predictor {
  const scores = new Float64Array(itemsOf(checkins, level).count);
  return (situation, history) => {
    const scoreOf = scorerFor(situation, history);
    for (let item = 0; item < scores.length; item++) scores[item] = scoreOf(item);
    return { [level]: scores };
  };
}

/** The `count` items with the highest scores, best first. Of equal ones the earlier comes first. */
export function topOf(scores: Float64Array, count: number): number[] {
  const top: number[] = [];
  let least = -Infinity;
  for (let item = 0; item < scores.length; item++) {
    if (!(scores[item] > least)) continue;
    top.splice(top.findLastIndex((other) => scores[other] >= scores[item]) + 1, 0, item);
    if (top.length > count) top.pop();
    if (top.length === count) least = scores[top[count - 1]];
  }
  return top;
}

/** The scores, with those items out of the running. */
export function without(scores: Float64Array, items: Iterable<number>): Float64Array {
  const rest = scores.slice();
  for (const item of items) rest[item] = -Infinity;
  return rest;
}
