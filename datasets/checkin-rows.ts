/** Parses and checks the rows of a check-in file, inside DuckDB. */
import { InputError } from '../core/errors.js';
import type { Database } from '../core/store/database.js';
import { type DateOrder, findDateOrder, timestampOf } from './dates.js';
import { withIsoDate } from './foursquare.js';
import { numberOf, openTable, queryFile, type Table } from './tabular.js';

const MAX_CHECKINS = 5_000_000;

const HEADERS = {
  user: ['user id', 'user', 'uid'],
  poi: ['poi id', 'venue id', 'place id', 'location id', 'spot id', 'poi', 'venue', 'place'],
  category: [
    ...['category', 'categories', 'category name', 'venue category', 'venue category name'],
    ...['poi category', 'poi category name', 'poi catname', 'category id', 'venue category id'],
  ],
  lat: ['lat', 'latitude'],
  lon: ['lon', 'lng', 'long', 'longitude'],
  time: [
    ...['utc time', 'utc timestamp', 'time utc', 'timestamp utc', 'time', 'timestamp'],
    ...['datetime', 'check-in time', 'created at'],
  ],
  local_time: ['local time', 'local timestamp', 'local datetime'],
  ahead: ['tz offset min', 'timezone offset', 'tz offset', 'utc offset', 'offset', 'timezone'],
  split: ['split', 'split tag'],
  trajectory: ['trajectory id', 'trajectory', 'session id'],
};

export type Field = keyof typeof HEADERS;

const BLANK = `'(?i)^(na|n/a|#n/a|nan|nat|null|none|-)$'`;
const SPLIT_NAMES = `CASE WHEN lower(split) IN ('train', 'training') THEN 0
  WHEN lower(split) IN ('val', 'valid', 'validation', 'dev') THEN 1
  WHEN lower(split) IN ('test', 'testing') THEN 2 END`;

/** The minutes of a closing `+09:00`, `-0400` or `+09`. */
function zoneOf(text: string): string {
  const part = (group: number): string =>
    String.raw`regexp_extract(${text}, '(?:^|:\d\d(?:\.\d+)? ?)([+-])(\d\d):?(\d\d)?$', ${group})`;
  return `TRY_CAST(${part(1)} || '1' AS INT)
    * (60 * TRY_CAST(${part(2)} AS INT) + coalesce(TRY_CAST(${part(3)} AS INT), 0))`;
}

/** A condition that no row may meet, the value to show, and what is wrong with it. */
const FAULTS = [
  ['stamp IS NULL', 'coalesce(time, local_time)', 'is not a date and time'],
  [
    'ahead IS NOT NULL AND NOT coalesce(abs(given_offset) <= 18 * 60, false)',
    'ahead',
    'is not an offset from UTC in minutes',
  ],
  [
    'lat IS NOT NULL AND NOT coalesce(abs(latitude) <= 90, false)',
    'lat',
    'is not a latitude in degrees. Are latitude and longitude swapped?',
  ],
  [
    'lon IS NOT NULL AND NOT coalesce(abs(longitude) <= 180, false)',
    'lon',
    'is not a longitude in degrees',
  ],
];

/**
 * Makes the table `parsed`, of the rows that have a user, a POI and a time.
 *
 * `time` is in UTC unless it names its zone. Local time is ahead of that by the offset column, or
 * else as `local_time` or the zone shows.
 */
export async function parseRows(
  database: Database,
  file: string,
  dateOrder?: DateOrder,
): Promise<{ rows: number; found: Table<Field>['found'] }> {
  const { relation, found } = await openTable<Field>(database, file, {
    headers: HEADERS,
    required: [['user'], ['poi'], ['lat'], ['lon'], ['time', 'local_time']],
  });
  const unlessBlank = (name: string): string =>
    `CASE WHEN NOT regexp_matches(${name}, ${BLANK}) THEN ${withIsoDate(name)} END AS ${name}`;
  const [{ Count: rows }] = await queryFile<{ Count: number }>(
    database,
    `CREATE TABLE raw AS
     SELECT * REPLACE (${['time', 'local_time', 'ahead', 'lat', 'lon'].map(unlessBlank).join(', ')})
     FROM (FROM ${relation} LIMIT ${MAX_CHECKINS + 1})`,
  );
  if (rows > MAX_CHECKINS)
    throw new InputError(`it has more than ${MAX_CHECKINS.toLocaleString('en')} check-ins.`);

  const order = await findDateOrder(database, 'raw', 'coalesce(time, local_time)', dateOrder);
  await queryFile(
    database,
    `CREATE TABLE parsed AS
     SELECT *, coalesce(given_offset, round((local_wall - seconds) / 60), zone, 0)::DOUBLE AS minutes_ahead FROM (
       SELECT *, coalesce(wall, local_wall) AS stamp,
         coalesce(wall - 60 * coalesce(zone, 0), local_wall - 60 * coalesce(zone, given_offset, 0)) AS seconds
       FROM (
         SELECT *, rowid + 1 AS number, ${SPLIT_NAMES} AS part,
           ${numberOf('lat')} AS latitude, ${numberOf('lon')} AS longitude,
           epoch(${timestampOf('time', order)}) AS wall,
           epoch(${timestampOf('local_time', order)}) AS local_wall,
           ${zoneOf('coalesce(time, local_time)')} AS zone,
           CASE WHEN regexp_matches(ahead, '^[+-]\\d\\d:\\d\\d$|^[+-]0\\d{3}$') THEN ${zoneOf('ahead')}
             WHEN abs(${numberOf('ahead')}) <= 14 THEN 60 * ${numberOf('ahead')}
             ELSE ${numberOf('ahead')} END AS given_offset
         FROM raw WHERE "user" IS NOT NULL AND poi IS NOT NULL AND coalesce(time, local_time) IS NOT NULL))`,
  );
  await database.run('DROP TABLE raw');

  const splitFault = ['part IS NULL', 'split', 'is not a split: train, validation or test'];
  for (const [condition, shown, fault] of found.has('split') ? [...FAULTS, splitFault] : FAULTS) {
    const bad = await database.rows<{ number: number; text: string | null }>(
      `SELECT number, ${shown} AS text FROM parsed WHERE ${condition} ORDER BY number LIMIT 1`,
    );
    for (const { number, text } of bad) {
      const sentence = `in row ${number}, ${JSON.stringify(text ?? '')} ${fault}`;
      throw new InputError(sentence.replace(/[^?]$/, '$&.'));
    }
  }
  return { rows, found };
}
