/** Reads check-ins from CSV, TSV or Parquet. Ids are text. */
import { InputError } from '../core/errors.js';
import type { CheckinColumns, Checkins, Poi } from '../core/nextpoi/checkins.js';
import { Database } from '../core/store/database.js';
import { makeScratch } from '../infra/cache.js';
import { parseRows } from './checkin-rows.js';
import type { DateOrder } from './dates.js';
import { withHeader } from './foursquare.js';
import { blaming, fetchInput } from './inputs.js';

const MEMORY_MB = 1536;

const NO_CATEGORY = '(none)';
const ROWS_AT_A_TIME = 100_000;

/** A list, as Parquet or JSON has it, or names between `|` or `;`. A comma may be part of a name. */
const CATEGORY_NAMES = `coalesce(
  CASE WHEN starts_with(category, '[') THEN TRY_CAST(category AS VARCHAR[]) END,
  regexp_split_to_array(category, '[|;]'))`;

/** A POI lies where it was first seen, and has every category that any row gives it. */
const NUMBERING = `
  CREATE TABLE pois AS
    SELECT poi AS id, (row_number() OVER (ORDER BY poi) - 1)::INT AS index,
      first(latitude ORDER BY seconds, number) AS lat, first(longitude ORDER BY seconds, number) AS lon
    FROM parsed WHERE latitude IS NOT NULL AND longitude IS NOT NULL AND (latitude != 0 OR longitude != 0)
    GROUP BY poi;
  CREATE TABLE spellings AS
    SELECT id, nfc_normalize(trim(name)) AS name
    FROM (SELECT id, unnest(${CATEGORY_NAMES}) AS name
          FROM (SELECT DISTINCT poi AS id, category FROM parsed))
    WHERE trim(name) != '';
  CREATE TABLE kinds AS
    SELECT *, (dense_rank() OVER (ORDER BY name) - 1)::INT AS kind
    FROM (SELECT DISTINCT id, coalesce(max(name) OVER (PARTITION BY lower(name)), '${NO_CATEGORY}') AS name
          FROM pois LEFT JOIN spellings USING (id));
  CREATE TABLE checkins AS
    SELECT row_number() OVER (ORDER BY seconds, number) - 1 AS position, "user" AS user_id,
      (dense_rank() OVER (ORDER BY "user") - 1)::INT AS "user", index AS poi, seconds,
      minutes_ahead AS "offset", part AS split,
      (dense_rank() OVER (ORDER BY trajectory, CASE WHEN trajectory IS NULL THEN number END))::INT AS trajectory
    FROM parsed JOIN pois ON id = poi
    WHERE number IN (SELECT min(number) FROM parsed GROUP BY "user", poi, seconds)
    ORDER BY position`;

async function fill(database: Database, columns: CheckinColumns): Promise<void> {
  const entries = Object.entries(columns);
  const lists = entries.map(([name]) => `list("${name}" ORDER BY position) AS "${name}"`);
  for (let start = 0; start < columns.user.length; start += ROWS_AT_A_TIME) {
    const [chunk] = await database.rows<Record<string, number[]>>(
      `SELECT ${lists.join(', ')} FROM checkins WHERE position >= ${start} AND position < ${start + ROWS_AT_A_TIME}`,
    );
    for (const [name, values] of entries) values.set(chunk[name], start);
  }
}

export interface CheckinFile {
  checkins: Checkins;
  notes: string[];
}

async function read(file: string, dateOrder?: DateOrder): Promise<CheckinFile> {
  using database = await Database.open(MEMORY_MB);
  const { rows, found } = await parseRows(database, file, dateOrder);
  await database.run(NUMBERING);
  const [{ kept, usable }] = await database.rows<Record<'kept' | 'usable', number>>(
    `SELECT count(*) AS kept, (SELECT count(*) FROM parsed JOIN pois ON id = poi) AS usable FROM checkins`,
  );
  if (kept === 0) throw new InputError('no row has a user, a POI, a position and a time.');

  const columns: CheckinColumns = {
    user: new Int32Array(kept),
    poi: new Int32Array(kept),
    seconds: new Float64Array(kept),
    offset: new Int32Array(kept),
    ...(found.has('split') && { split: new Int32Array(kept) }),
    ...(found.has('trajectory') && { trajectory: new Int32Array(kept) }),
  };
  await fill(database, columns);
  const names = async (column: string, table: string): Promise<string[]> => {
    const sql = `SELECT DISTINCT ${column} AS name FROM ${table} ORDER BY 1`;
    return (await database.rows<{ name: string }>(sql)).map(({ name }) => name);
  };
  return {
    checkins: {
      users: await names('user_id', 'checkins'),
      categories: await names('name', 'kinds'),
      pois: await database.rows<Poi>(
        `SELECT id, lat, lon, list(kind ORDER BY kind) AS categories FROM pois JOIN kinds USING (id)
         GROUP BY id, lat, lon ORDER BY id`,
      ),
      rows: columns,
    },
    notes: [
      usable < rows && `${rows - usable} of ${rows} rows lack a user, a POI, a position or a time.`,
      kept < usable && `${usable - kept} of ${rows} rows repeat a check-in.`,
      !found.has('category') && 'there is no category column, so all POIs count as one category.',
    ].flatMap((note) => (note ? `Check-ins: ${note}` : [])),
  };
}

export function readCheckins(location: string, dateOrder?: DateOrder): Promise<CheckinFile> {
  return blaming(location, async () => {
    await using scratch = await makeScratch();
    const file = await fetchInput(location, scratch.path);
    return await read(await withHeader(file, scratch.path), dateOrder);
  });
}
