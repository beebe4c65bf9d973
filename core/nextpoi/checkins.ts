/** Check-ins as columns in order of time, with users, POIs and categories numbered by name. */
import { makeVector } from 'apache-arrow';
import type { LatLon } from '../map/box.js';
import { getTable, type Part, putTable, vectorOf } from '../store/arrow.js';
import { getJsonObject, type ObjectKey, putJsonObject } from '../store/objects.js';
import type { Store } from '../store/store.js';

export interface Poi extends LatLon {
  id: string;
  categories: number[];
}

/** What is known in advance, whatever the time. */
export interface Catalogue {
  users: string[];
  pois: Poi[];
  categories: string[];
}

export const SPLITS = ['train', 'validation', 'test'] as const;
export type Split = (typeof SPLITS)[number];

export type CheckinColumns = {
  user: Int32Array;
  poi: Int32Array;
  /** Seconds since 1970, in UTC. */
  seconds: Float64Array;
  /** Minutes by which local time is ahead of UTC. */
  offset: Int32Array;
  /** The file's own splits, as positions in SPLITS, and its own trajectories. */
  split?: Int32Array;
  trajectory?: Int32Array;
};

export interface Checkins extends Catalogue {
  rows: CheckinColumns;
}

export interface Moment {
  /** Hours since 1970, in UTC. */
  time: number;
  /** Local hours since Monday began. */
  clock: number;
}

export interface Visit extends Moment {
  poi: number;
}

/** The rows of two successive check-ins of one user. */
export interface Move {
  from: number;
  to: number;
}

/** All that a method is told of a move. */
export interface Situation {
  user: number;
  from: Visit;
  /** When the next visit takes place, if that may be known. */
  at?: Moment;
}

export const WEEK_HOURS = 168;
/** 1970 began on a Thursday. */
const EPOCH_CLOCK = 72;

export const modulo = (value: number, period: number): number =>
  value - period * Math.floor(value / period);

export const hourOf = ({ clock }: Moment): number => Math.floor(clock) % 24;
export const dayOf = ({ clock }: Moment): number => Math.floor(clock / 24);
export const isWeekend = ({ clock }: Moment): boolean => clock >= 5 * 24;

export function momentOf(seconds: number, offset: number): Moment {
  const clock = modulo(seconds + 60 * offset + 3600 * EPOCH_CLOCK, 3600 * WEEK_HOURS) / 3600;
  return { time: seconds / 3600, clock };
}

export function visitAt({ rows }: Checkins, row: number): Visit {
  const { time, clock } = momentOf(rows.seconds[row], rows.offset[row]);
  return { poi: rows.poi[row], time, clock };
}

export function situationOf(checkins: Checkins, { from, to }: Move, isTimed: boolean): Situation {
  const { user, seconds, offset } = checkins.rows;
  return {
    user: user[from],
    from: visitAt(checkins, from),
    at: isTimed ? momentOf(seconds[to], offset[to]) : undefined,
  };
}

/** The moves among the given rows, in order of departure. */
export function movesOf({ rows: { user } }: Checkins, rows: readonly number[]): Move[] {
  const following = new Map<number, number>();
  const moves: Move[] = [];
  for (const from of rows.toReversed()) {
    const to = following.get(user[from]);
    if (to !== undefined) moves.push({ from, to });
    following.set(user[from], from);
  }
  return moves.reverse();
}

export interface StoredCheckins {
  catalogue: ObjectKey<Catalogue>;
  table: Part;
}

export async function putCheckins(
  store: Store,
  { rows, ...catalogue }: Checkins,
): Promise<StoredCheckins> {
  const columns = Object.entries(rows).map(
    ([name, values]) => [name, makeVector(values as Int32Array)] as const,
  );
  return {
    catalogue: await putJsonObject(store, 'catalogue', catalogue),
    table: await putTable(store, 'checkins', Object.fromEntries(columns)),
  };
}

export async function getCheckins(store: Store, stored: StoredCheckins): Promise<Checkins> {
  const table = await getTable(store, stored.table);
  const columns = table.schema.fields.map(({ name }) => [
    name,
    vectorOf(table, name).toArray() as unknown,
  ]);
  return {
    ...(await getJsonObject(store, stored.catalogue)),
    rows: Object.fromEntries(columns) as CheckinColumns,
  };
}
