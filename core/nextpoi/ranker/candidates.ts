/** The POIs worth scoring. Their number does not grow with the catalogue or the history. */
import type { Atlas } from '../atlas.js';
import type { History } from '../history.js';
import { FADED, type Habits, LATELY, type Place } from './habits.js';

const HAUNTS = 10;
const LINKS_OF_CURRENT = 48;
const LINKS_OF_HAUNT = 12;
const NEIGHBOURS_OF_HAUNT = 8;

export interface Candidates {
  /** Where the user has been, the most habitual first. */
  known: Place[];
  /** The first few of those. */
  haunts: Place[];
  /** Other POIs, each with how strongly the moves of everybody tie it to the haunts. */
  others: Map<number, number>;
}

export function candidatesOf(
  { places }: Habits,
  current: number,
  history: History,
  atlas: Atlas,
): Candidates {
  const strengthOf = ({ votes }: Place): number => votes[FADED] + votes[LATELY];
  const known = [...places.values()].sort((a, b) => strengthOf(b) - strengthOf(a));
  const haunts = known.slice(0, HAUNTS);

  const others = new Map<number, number>();
  const add = (pois: readonly number[], start: number, end: number, tie = 0): void => {
    for (let i = Math.max(0, start); i < Math.min(end, pois.length); i++) {
      if (!places.has(pois[i])) others.set(pois[i], (others.get(pois[i]) ?? 0) + tie);
    }
  };
  const { links, favourites } = history;
  add(atlas.around(current), 0, Infinity);
  add(links[current], links[current].length - LINKS_OF_CURRENT, Infinity);
  add(favourites, 0, Infinity);
  for (const { poi } of haunts) {
    const { length } = links[poi];
    add(links[poi], length - LINKS_OF_HAUNT, length, 1 / Math.sqrt(length));
    add(atlas.around(poi), 0, NEIGHBOURS_OF_HAUNT);
  }
  return { known, haunts, others };
}
