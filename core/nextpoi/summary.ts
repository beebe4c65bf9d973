/** The paper's description of a data set: its size, its distances and its category transitions. */
import { range, sum } from '../collections.js';
import { Atlas } from './atlas.js';
import { type Checkins, visitAt } from './checkins.js';
import { History } from './history.js';
import { fitPowerLaw, type PowerLaw } from './power-law.js';
import { wholeLesson } from './protocols.js';

const CATEGORIES_SHOWN = 16;

export type Counts = Record<'checkins' | 'users' | 'pois' | 'categories', number>;

export interface Summary extends Counts {
  first: string;
  last: string;
  /** The share of check-ins at a POI where their user had been before. */
  revisits: number;
  powerLaw?: PowerLaw;
  /** Among the most visited categories: the share of the moves from one that reach the other. */
  transitions: { from: string; to: string; share: number }[];
}

export const countsOf = ({ rows, users, pois, categories }: Checkins): Counts => ({
  checkins: rows.user.length,
  users: users.length,
  pois: pois.length,
  categories: categories.length,
});

export function summariseCheckins(checkins: Checkins): Summary {
  const { poi, seconds, user } = checkins.rows;
  const history = new History(checkins);
  user.forEach((visitor, row) => history.add(visitor, visitAt(checkins, row)));
  const tallies = history.categories;
  const shown = range(tallies.length)
    .sort((a, b) => tallies[b].visits - tallies[a].visits)
    .slice(0, CATEGORIES_SHOWN);
  const atlas = new Atlas(checkins.pois);
  const dateAt = (row: number): string => new Date(1000 * seconds[row]).toISOString().slice(0, 10);

  return {
    ...countsOf(checkins),
    first: dateAt(0),
    last: dateAt(seconds.length - 1),
    revisits: 1 - sum(history.pois.map(({ firstVisits }) => firstVisits)) / user.length,
    powerLaw: fitPowerLaw(
      wholeLesson(checkins).moves.map(({ from, to }) => atlas.km(poi[from], poi[to])),
    ),
    transitions: shown.flatMap((from) => {
      const { next } = tallies[from];
      const total = Math.max(1, sum(next.values()));
      return shown.map((to) => ({
        from: checkins.categories[from],
        to: checkins.categories[to],
        share: (next.get(to) ?? 0) / total,
      }));
    }),
  };
}
