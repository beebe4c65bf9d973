/**
 * A user's habits as they bear on one situation.
 *
 * Every recent visit votes for its POI and its categories several times. Each vote is weighted by
 * one way in which that visit resembles the one to come: it followed the same POI, say, or took
 * place at the same hour. The network learns which resemblance to trust, and when.
 */
import type { Atlas } from '../atlas.js';
import {
  dayOf,
  isWeekend,
  modulo,
  type Moment,
  type Poi,
  type Situation,
  type Visit,
  WEEK_HOURS,
} from '../checkins.js';

/** Bounds the work for a move, however long its user's past. */
export const VISITS_REMEMBERED = 400;

const FADING_HOURS = 14 * 24;
const OUTING_HOURS = 12;

/** The votes that have a use outside the network. */
export const [ALL, LATELY, FADED] = [0, 1, 2];
/** Those that are also pooled by category. */
export const CATEGORY_VOTES = [FADED, 3, 4, 5, -1];

export interface Place {
  poi: number;
  votes: number[];
  /** Positions among the visits. */
  first: number;
  last: number;
  lastButOne: number;
}

export interface Habits {
  /** Most recently visited first. */
  places: Map<number, Place>;
  totals: number[];
}

/** 1 at no difference, a half at `width`, and falling fast beyond it. */
function bell(difference: number, width: number): number {
  const square = (difference * difference) / (width * width);
  return 1 / (1 + square * square);
}

/** From −period / 2 to period / 2. */
const lead = (a: number, b: number, period: number): number =>
  modulo(a - b + period / 2, period) - period / 2;

export const logHours = (hours: number): number => Math.log(0.05 + Math.max(0, hours));

const sameKindOfDay = (a: Moment, b: Moment): number => +(isWeekend(a) === isWeekend(b));

/** `visits` end with the one that the situation starts from. */
export function habitsOf(
  visits: readonly Visit[],
  { from, at }: Situation,
  pois: readonly Poi[],
  atlas: Atlas,
): Habits {
  const places = new Map<number, Place>();
  const poiBefore = visits.at(-2)?.poi;
  const [category] = pois[from.poi].categories;
  const logGap = at ? logHours(at.time - from.time) : 0;

  for (let i = visits.length - 1; i >= 0; i--) {
    const visit = visits[i];
    const steps = visits.length - 1 - i;
    const age = from.time - visit.time;
    const faded = 1 / (1 + age / FADING_HOURS);
    const lately = 1 / (1 + (steps * steps) / 400);

    const origin = visits[Math.max(0, i - 1)];
    const hasOrigin = +(i > 0);
    const sameOrigin = hasOrigin * +(origin.poi === from.poi);
    const nearOrigin = hasOrigin * bell(atlas.km(origin.poi, from.poi), 0.7);
    const sameStart = hasOrigin * bell(lead(origin.clock, from.clock, 24), 1.5);
    const gap = visit.time - origin.time;
    const sequel = steps > 0 ? visits[i + 1] : undefined;
    const ahead = modulo(visit.clock - from.clock, 24);
    let isSameOuting = false;
    for (let j = i - 1; j >= 0 && j >= i - 6 && visit.time - visits[j].time < OUTING_HOURS; j--) {
      isSameOuting ||= visits[j].poi === from.poi;
    }

    const votes = [
      1,
      lately,
      // The next four and the last one are the CATEGORY_VOTES.
      faded,
      bell(age, OUTING_HOURS),
      faded * hasOrigin * +pois[origin.poi].categories.includes(category),
      faded * +(steps > 0) * bell(ahead - 1, 1.5) * sameKindOfDay(visit, from),
      // How recent it is.
      bell(steps, 6),
      bell(age, 4 * 24),
      // What led to it.
      sameOrigin,
      sameOrigin * lately,
      sameOrigin * faded * +(i > 1 && visits[i - 2].poi === poiBefore),
      faded * nearOrigin,
      faded * sameStart,
      faded * nearOrigin * sameStart * sameKindOfDay(origin, from),
      faded * +isSameOuting,
      // Its place in the day's round.
      faded * +(sequel?.poi === from.poi),
      faded * +(sequel !== undefined && sequel.time - visit.time > 2 * OUTING_HOURS),
      faded * +(gap > OUTING_HOURS),
      faded * hasOrigin * bell(gap, 0.3),
      faded * bell(ahead - 6, 3.5),
      faded * +(steps > 0) * bell(lead(visit.clock, from.clock + 8, WEEK_HOURS), 9),
    ];
    if (at) {
      const hours = lead(visit.clock, at.clock, 24);
      const sameGap = hasOrigin * bell(logHours(gap) - logGap, 0.6);
      votes.push(
        faded * bell(hours, 0.4),
        faded * bell(hours, 1) * sameKindOfDay(visit, at),
        lately * bell(hours, 1.5),
        faded * bell(lead(visit.clock, at.clock, WEEK_HOURS), 2),
        faded * +(dayOf(visit) === dayOf(at)),
        faded * sameKindOfDay(visit, at),
        faded * sameGap,
        faded * sameGap * nearOrigin,
        faded * sameOrigin * bell(hours, 2.5),
        faded * bell(hours, 2.5),
      );
    }

    const place = places.get(visit.poi);
    if (!place) {
      places.set(visit.poi, { poi: visit.poi, votes, first: i, last: i, lastButOne: i });
      continue;
    }
    if (place.lastButOne === place.last) place.lastButOne = i;
    place.first = i;
    addTo(place.votes, votes);
  }

  const totals: number[] = [];
  for (const { votes } of places.values()) addTo(totals, votes);
  return { places, totals };
}

function addTo(totals: number[], votes: readonly number[]): void {
  if (totals.length === 0) totals.push(...votes);
  else for (let k = 0; k < votes.length; k++) totals[k] += votes[k];
}

export function votesByCategory({ places }: Habits, pois: readonly Poi[]): Map<number, number[]> {
  const categories = new Map<number, number[]>();
  for (const { poi, votes } of places.values()) {
    const pooled = CATEGORY_VOTES.map((k) => votes[k < 0 ? votes.length + k : k]);
    for (const category of pois[poi].categories) {
      const totals = categories.get(category);
      if (totals) addTo(totals, pooled);
      else categories.set(category, pooled.slice());
    }
  }
  return categories;
}
