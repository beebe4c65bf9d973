/** Reads a list of places from a table, GeoJSON or GBFS: the common ground of ports and points. */
import { readFile, stat } from 'node:fs/promises';
import { InputError, messageOf } from '../core/errors.js';
import { centreOf, type LatLon, toDegrees } from '../core/map/box.js';
import { boundsOf } from '../core/map/geometry.js';
import { Database } from '../core/store/database.js';
import { eachFeature, geometriesOf } from './geojson.js';
import { headOf, startsLikeJson } from './inputs.js';
import {
  type Headers,
  type Layout,
  matchHeaders,
  openTable,
  queryFile,
  withOwnHeaders,
} from './tabular.js';

export type Place<Field extends string> = Partial<Record<Field, string>> & { position?: LatLon };

type Row<Field extends string> = Partial<Record<Field | 'lat' | 'lon', string | null>>;

const MAX_PLACES = 2_000_000;
const MEMORY_MB = 512;
const MAX_GBFS_BYTES = 128 << 20;

const POSITION: Headers<'lat' | 'lon'> = {
  lat: ['lat', 'latitude', 'station latitude', 'station lat', 'y', '緯度'],
  lon: ['lon', 'lng', 'long', 'longitude', 'station longitude', 'station lon', 'x', '経度'],
};

/** Spellings of "no value" that spreadsheets and data frames leave behind. */
export function isBlank(text: string | null | undefined): boolean {
  return !text || /^(na|n\/a|#n\/a|nan|nat|null|none|-)$/i.test(text);
}

/** A decimal comma is no ambiguity here: coordinates and hourly flows have no thousands. */
export function parseNumber(text: string | null | undefined, what: string): number | undefined {
  if (!text || isBlank(text)) return undefined;
  const plain = text.replace(',', '.').replace('−', '-').replace(/°$/, '');
  if (/^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i.test(plain)) return Number(plain);
  throw new InputError(`${what} is ${JSON.stringify(text)}, which is not a number.`);
}

function positionOf(row: Row<never>, number: number): LatLon | undefined {
  const lat = parseNumber(row.lat, `the latitude in row ${number}`);
  const lon = parseNumber(row.lon, `the longitude in row ${number}`);
  // Operators park their depots and test stations at 0, 0.
  if (lat === undefined || lon === undefined || (lat === 0 && lon === 0)) return undefined;
  if (Math.abs(lat) <= 90 && Math.abs(lon) <= 180) return { lat, lon };
  const looksSwapped = Math.abs(lon) <= 90 && Math.abs(lat) <= 180;
  const cause = looksSwapped
    ? 'Latitude and longitude look swapped.'
    : 'They must be in degrees (WGS 84).';
  throw new InputError(`row ${number} has latitude ${lat} and longitude ${lon}. ${cause}`);
}

function textOf(value: unknown): string | null {
  // GBFS 3 gives a name in each language.
  if (Array.isArray(value)) return textOf((value[0] as { text?: unknown } | undefined)?.text);
  return typeof value === 'string' || typeof value === 'number' ? String(value).trim() : null;
}

function pick<Field extends string>(headers: Headers<Field>, record: object): Row<Field> {
  const values = Object.values(record) as unknown[];
  const positions = matchHeaders({ headers, required: [] }, Object.keys(record)) ?? [];
  return Object.fromEntries(
    [...positions].map(([field, i]) => [field, textOf(values[i])]),
  ) as Row<Field>;
}

/** The `data` of a GBFS file. */
export async function readGbfs(file: string): Promise<Record<string, unknown> | undefined> {
  const head = await headOf(file);
  if (!startsLikeJson(head)) return undefined;
  if ((await stat(file)).size > MAX_GBFS_BYTES) {
    if (!/^\W*(data|last_updated|ttl|version)"/.test(head.toString())) return undefined;
    throw new InputError('a GBFS file may have at most 128 MiB.');
  }
  const text = new TextDecoder().decode(await readFile(file));
  if (!/"(stations|feeds)"\s*:/.test(text)) return undefined;
  try {
    return (JSON.parse(text) as { data?: Record<string, unknown> }).data;
  } catch (error) {
    throw new InputError(`it is not valid JSON: ${messageOf(error)}`);
  }
}

function checkCount(rows: number): void {
  if (rows > MAX_PLACES)
    throw new InputError(`it has more than ${MAX_PLACES.toLocaleString('en')} rows.`);
}

async function readRows<Field extends string>(
  file: string,
  layout: Layout<Field>,
): Promise<Row<Field>[]> {
  if (!startsLikeJson(await headOf(file))) {
    using database = await Database.open(MEMORY_MB);
    const { relation } = await openTable(database, file, layout);
    const [{ Count }] = await queryFile<{ Count: number }>(
      database,
      `CREATE TABLE places AS FROM ${relation} LIMIT ${MAX_PLACES + 1}`,
    );
    checkCount(Count);
    return await database.rows<Row<Field>>('FROM places');
  }

  const { stations } = (await readGbfs(file)) ?? {};
  if (Array.isArray(stations))
    return stations.map((station) => pick(layout.headers, Object(station) as object));

  const rows: Row<Field>[] = [];
  await eachFeature(file, ({ id, properties, geometry }) => {
    const parts = geometriesOf(geometry).flatMap(({ parts }) => parts);
    const centre = parts.length > 0 ? centreOf(toDegrees(boundsOf(parts))) : undefined;
    checkCount(rows.push(pick(layout.headers, { id, ...properties, ...centre })));
  });
  return rows;
}

export async function readPlaces<Field extends string>(
  file: string,
  headers: Headers<Field>,
  own: Partial<Record<string, string>> = {},
): Promise<Place<Field>[]> {
  const rows = await readRows<Field | 'lat' | 'lon'>(file, {
    headers: withOwnHeaders({ ...headers, ...POSITION }, own),
    required: [...new Set(['lat', 'lon', ...Object.keys(own)])].map((field) => [field as Field]),
  });
  if (rows.length === 0) throw new InputError('it has no rows.');
  checkCount(rows.length);
  return rows.map((row, index) => {
    const filled = Object.fromEntries(Object.entries(row).filter(([, text]) => text));
    return { ...filled, position: positionOf(row, index + 1) } as Place<Field>;
  });
}
