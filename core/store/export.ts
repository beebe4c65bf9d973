import { createWriteStream } from 'node:fs';
import { mkdir, rename, rm } from 'node:fs/promises';
import path from 'node:path';
import { pipeline } from 'node:stream/promises';
import * as arrow from 'apache-arrow';
import { sum } from '../collections.js';
import { InputError } from '../errors.js';
import { type Database, identifier, literal } from './database.js';
import { ODBL_NOTICE } from './manifest.js';
import type { Snapshot } from './snapshot.js';

const FORMATS = {
  '.arrow': 'arrow',
  '.feather': 'arrow',
  '.parquet': 'parquet',
  '.geoparquet': 'parquet',
  '.csv': 'csv',
  '.geojson': 'geojson',
  '.json': 'geojson',
} as const;

type Format = (typeof FORMATS)[keyof typeof FORMATS];

/** With DuckDB's default of 122,880, writing embeddings takes a gigabyte of memory. */
const ROW_GROUP_ROWS = 16_384;

const GEOPARQUET = {
  version: '1.1.0',
  primary_column: 'geometry',
  columns: { geometry: { encoding: 'WKB', geometry_types: ['Point'] } },
};

export function formatOf(file: string): Format {
  const extension = path.extname(file).toLowerCase();
  if (Object.hasOwn(FORMATS, extension)) return FORMATS[extension as keyof typeof FORMATS];
  throw new InputError(
    `Cannot tell a format from "${file}". Use .arrow, .parquet, .csv or .geojson.`,
  );
}

/** A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first. */
function defused(column: string): string {
  const isFormula = `regexp_matches(${column}, '^[=+\\-@\\t\\r]') AND TRY_CAST(${column} AS DOUBLE) IS NULL`;
  return `CASE WHEN ${isFormula} THEN '''' || ${column} ELSE ${column} END AS ${column}`;
}

/** Writes a table or view, with a point for each row if it has `lat` and `lon`. */
export async function writeRelation(
  database: Database,
  relation: string,
  format: Exclude<Format, 'arrow'>,
  file: string,
): Promise<void> {
  const columns = await database.columnsOf(relation);
  const hasPoints = columns.some(({ name }) => name === 'lat');
  const copy = (select: string, options: string): Promise<void> =>
    database.run(
      `COPY (SELECT ${select} FROM ${relation} AS row) TO ${literal(file)} (${options})`,
    );

  if (format === 'csv') {
    const safe = columns.map(({ name, type }) =>
      (type === 'VARCHAR' ? defused : String)(identifier(name)),
    );
    await copy(safe.join(', '), 'FORMAT csv, HEADER');
  } else if (format === 'parquet') {
    const point = `st_aswkb(format('POINT ({} {})', lon, lat)::GEOMETRY) AS geometry`;
    const geo = hasPoints ? `, geo: ${literal(JSON.stringify(GEOPARQUET))}` : '';
    const metadata = `{licence: ${literal(ODBL_NOTICE)}${geo}}`;
    await copy(
      hasPoints ? `*, ${point}` : '*',
      `FORMAT parquet, COMPRESSION zstd, ROW_GROUP_SIZE ${ROW_GROUP_ROWS}, KV_METADATA ${metadata}`,
    );
  } else {
    if (!hasPoints) throw new InputError('That table has no positions, so it cannot be GeoJSON.');
    const feature = `{type: 'Feature', geometry: {type: 'Point', coordinates: [lon, lat]}, properties: row}`;
    const opening = `{"type":"FeatureCollection","licence":${JSON.stringify(ODBL_NOTICE)},"features":[\n`;
    // DuckDB's CSV writer streams the rows, and PREFIX and SUFFIX put a separator between them.
    await copy(
      `(CASE WHEN row_number() OVER () > 1 THEN ',' ELSE '' END) || to_json(${feature})::VARCHAR`,
      `FORMAT csv, HEADER false, QUOTE '', ESCAPE '', PREFIX ${literal(opening)}, SUFFIX ${literal('\n]}\n')}`,
    );
  }
}

async function writeArrow(snapshot: Snapshot, table: string, file: string): Promise<void> {
  async function* batches(): AsyncIterable<arrow.RecordBatch> {
    for await (const part of snapshot.read(table)) {
      const schema = new arrow.Schema(part.schema.fields, new Map([['licence', ODBL_NOTICE]]));
      yield new arrow.RecordBatch(schema, part.batches[0].data);
    }
  }
  await pipeline(batches(), arrow.RecordBatchFileWriter.throughNode(), createWriteStream(file));
}

/** Calls `write` with a temporary name, so that a failure leaves an earlier export as it was. */
export async function replaceFile(
  file: string,
  write: (partial: string) => Promise<void>,
): Promise<void> {
  const partial = `${path.resolve(file)}.${process.pid}.partial`;
  await mkdir(path.dirname(partial), { recursive: true });
  try {
    await write(partial);
    await rename(partial, file);
  } finally {
    await rm(partial, { force: true });
  }
}

const CELL_TABLES = new Set(['counts', 'labels', 'pois', 'embeddings']);

/** Returns the number of rows. The map formats add each cell's position to tables that lack it. */
export async function exportTable(
  snapshot: Snapshot,
  table: string,
  file: string,
): Promise<number> {
  const format = formatOf(file);
  const parts = snapshot.partsOf(table);
  await replaceFile(file, async (partial) => {
    if (format === 'arrow') return writeArrow(snapshot, table, partial);

    const needsCells = format !== 'csv' && CELL_TABLES.has(table);
    using database = await snapshot.database(needsCells ? [table, 'cells'] : [table]);
    const located = `(SELECT t.*, lat, lon FROM ${identifier(table)} t JOIN cells USING (cell_id))`;
    await writeRelation(database, needsCells ? located : identifier(table), format, partial);
  });
  return sum(parts.map(({ rows }) => rows));
}
