/** The past, as it stood at one moment. Nothing else tells a method what has happened so far. */
import { getOrAdd } from '../collections.js';
import {
  type Catalogue,
  type Checkins,
  hourOf,
  type Move,
  type Visit,
  visitAt,
} from './checkins.js';

const TREND_HOURS = 14 * 24;
const FAVOURITES = 32;

/** What everybody has done at one POI or in one category. */
export class Tally {
  visits = 0;
  /** Visits by someone who had not been at that POI before. */
  firstVisits = 0;
  latest = -Infinity;
  readonly byHour = new Array<number>(24).fill(0);
  /** How often each item came next. */
  readonly next = new Map<number, number>();
  private trend = 0;

  add(visit: Visit, isFirst: boolean): void {
    this.visits++;
    this.firstVisits += +isFirst;
    this.byHour[hourOf(visit)]++;
    this.trend = this.trendAt(visit.time) + 1;
    this.latest = visit.time;
  }

  addNext(item: number): void {
    this.next.set(item, (this.next.get(item) ?? 0) + 1);
  }

  /** The visits, each fading over about two weeks. */
  trendAt(time: number): number {
    return this.trend * Math.exp(Math.min(0, this.latest - time) / TREND_HOURS);
  }
}

export class History {
  readonly pois: Tally[];
  readonly categories: Tally[];
  /** For each POI, the others that a move has joined it to, in the order that first happened. */
  readonly links: number[][];
  /** The POIs with the most visitors, most first. */
  readonly favourites: number[] = [];
  private readonly visits = new Map<number, Visit[]>();
  private readonly visited = new Map<number, Set<number>>();

  constructor(private readonly catalogue: Catalogue) {
    this.pois = catalogue.pois.map(() => new Tally());
    this.categories = catalogue.categories.map(() => new Tally());
    this.links = catalogue.pois.map(() => []);
  }

  visitsOf(user: number): readonly Visit[] {
    return this.visits.get(user) ?? [];
  }

  visitedBy(user: number): ReadonlySet<number> {
    return this.visited.get(user) ?? new Set();
  }

  add(user: number, visit: Visit): void {
    const visits = getOrAdd(this.visits, user, () => []);
    const visited = getOrAdd(this.visited, user, () => new Set());
    const isFirst = !visited.has(visit.poi);
    const previous = visits.at(-1);
    if (previous) this.addMove(previous.poi, visit.poi);
    visits.push(visit);
    visited.add(visit.poi);

    this.pois[visit.poi].add(visit, isFirst);
    for (const category of this.catalogue.pois[visit.poi].categories) {
      this.categories[category].add(visit, isFirst);
    }
    if (isFirst) this.promote(visit.poi);
  }

  private addMove(from: number, to: number): void {
    if (from !== to && !this.pois[from].next.has(to) && !this.pois[to].next.has(from)) {
      this.links[from].push(to);
      this.links[to].push(from);
    }
    this.pois[from].addNext(to);
    const { pois } = this.catalogue;
    for (const i of pois[from].categories) {
      for (const j of pois[to].categories) this.categories[i].addNext(j);
    }
  }

  private promote(poi: number): void {
    const { favourites, pois } = this;
    if (!favourites.includes(poi)) favourites.push(poi);
    favourites.sort((a, b) => pois[b].firstVisits - pois[a].firstVisits).splice(FAVOURITES);
  }
}

/**
 * Adds the rows to the history, and stops at each move just after it departs. Stopping when it
 * arrives would show how many check-ins of others came between, and so give away its time.
 */
export function* replay(
  history: History,
  checkins: Checkins,
  rows: Iterable<number>,
  moves: readonly Move[],
): Generator<Move> {
  let next = 0;
  for (const row of rows) {
    if (next === moves.length) return;
    history.add(checkins.rows.user[row], visitAt(checkins, row));
    if (moves[next].from === row) yield moves[next++];
  }
}
