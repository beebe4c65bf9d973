/** The observed part of the tensor χ[u, i, j], and the training lists that are drawn from it. */
import { getOrAdd } from '../collections.js';
import type { Random } from '../random.js';
import type { Catalogue, Checkins, Move } from './checkins.js';
import type { Shape } from './factors.js';
import { type Assignment, itemsOf, type Level } from './method.js';
import { below, type Context, type List, pick } from './sgd.js';

const TRIES = 50;

/** χ[u, i, ·]: how often each item came next. */
export interface Fibre extends Context {
  counts: Map<number, number>;
  observed: number[];
}

export interface Transition {
  move: Move;
  fibre: Fibre;
  next: number;
}

export function shapeOf({
  checkins,
  level,
  tuning,
}: Pick<Assignment, 'level' | 'tuning'> & { checkins: Catalogue }): Shape {
  return { users: checkins.users.length, items: itemsOf(checkins, level).count, ...tuning };
}

/** One for each move and each pair of an item that it leaves and an item that it reaches. */
export function transitionsOf(
  checkins: Checkins,
  moves: readonly Move[],
  level: Level,
): Transition[] {
  const { count, ofPoi } = itemsOf(checkins, level);
  const { poi, user: users } = checkins.rows;
  const fibres = new Map<number, Fibre>();
  const transitions: Transition[] = [];
  for (const move of moves) {
    const user = users[move.from];
    for (const item of ofPoi[poi[move.from]]) {
      const fibre = getOrAdd(fibres, user * count + item, (): Fibre => {
        return { user, item, counts: new Map(), observed: [] };
      });
      for (const next of ofPoi[poi[move.to]]) {
        const earlier = fibre.counts.get(next) ?? 0;
        if (earlier === 0) fibre.observed.push(next);
        fibre.counts.set(next, earlier + 1);
        transitions.push({ move, fibre, next });
      }
    }
  }
  return transitions;
}

/** A random item that is fit, or, where hardly any is, the last one tried. */
export function drawItem(items: number, random: Random, isFit: (item: number) => boolean): number {
  let item = below(items, random);
  for (let tries = 1; tries < TRIES && !isFit(item); tries++) item = below(items, random);
  return item;
}

/**
 * A list of 2 to `longest` items of one fibre, in falling count and with ties in random order. It
 * holds the transition's own item. It ends in an unobserved one half of the time, and whenever the
 * observed ones run out.
 */
export function drawList(
  { fibre, next }: Transition,
  longest: number,
  itemCount: number,
  random: Random,
): List {
  const { observed, counts } = fibre;
  const countOf = (item: number): number => counts.get(item) ?? 0;
  const length = 2 + below(longest - 1, random);
  const hasUnobserved = observed.length < itemCount;
  const wanted = Math.min(observed.length, hasUnobserved && random() < 0.5 ? length - 1 : length);

  const items = [next];
  while (items.length < wanted) {
    const item = pick(observed, random);
    if (items.includes(item)) continue;
    const count = countOf(item) + random() - 0.5;
    let place = items.length;
    for (; place > 0 && countOf(items[place - 1]) < count; place--) items[place] = items[place - 1];
    items[place] = item;
  }
  if (items.length < length && hasUnobserved) {
    const last = drawItem(itemCount, random, (item) => !counts.has(item));
    if (!counts.has(last)) items.push(last);
  }
  return { context: fibre, items, counts: items.map(countOf) };
}
