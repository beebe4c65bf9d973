/** Finds named columns in a CSV or Parquet file as people save them, and reads them with DuckDB. */
import { range } from '../core/collections.js';
import { InputError, messageOf } from '../core/errors.js';
import { type Database, identifier, literal } from '../core/store/database.js';
import { headOf } from './inputs.js';

/** The headers that may stand for each field, best first. */
export type Headers<Field extends string> = Record<Field, readonly string[]>;

export interface Layout<Field extends string> {
  headers: Headers<Field>;
  /** A header row must have one field of each of these lists. */
  required: readonly (readonly Field[])[];
}

export interface Table<Field extends string> {
  /** A subquery with a text column for every field, null where the cell is empty or absent. */
  relation: string;
  /** The header that stood for each field. */
  found: ReadonlyMap<Field, string>;
}

const SEPARATORS = [',', ';', '\t', '|'];
const ROWS_ABOVE_HEADER = 30;
const MAX_COLUMNS = 256;

const simplified = (header: string): string => header.toLowerCase().replace(/[^\p{L}\p{N}]/gu, '');

/** Where each field stands among the headers, if they have all that the layout requires. */
export function matchHeaders<Field extends string>(
  { headers, required }: Layout<Field>,
  row: readonly (string | null)[],
): Map<Field, number> | undefined {
  const names = row.map((name) => simplified(name ?? ''));
  const positions = new Map<Field, number>();
  for (const field of Object.keys(headers) as Field[]) {
    const position = headers[field]
      .map((name) => names.indexOf(simplified(name)))
      .find((i) => i >= 0);
    if (position !== undefined) positions.set(field, position);
  }
  return required.every((fields) => fields.some((field) => positions.has(field)))
    ? positions
    : undefined;
}

/** Puts the user's own header for a field in place of the known ones. */
export function withOwnHeaders<Field extends string>(
  headers: Headers<Field>,
  own: Partial<Record<string, string>> = {},
): Headers<Field> {
  const entries = Object.entries<readonly string[]>(headers).map(([field, known]) => [
    field,
    own[field] ? [own[field]] : known,
  ]);
  return Object.fromEntries(entries) as Headers<Field>;
}

function missingColumns<Field extends string>(
  { required }: Layout<Field>,
  seen: readonly (string | null)[],
): InputError {
  const wanted = required.map((fields) => fields.join(' or ')).join(', ');
  const names = seen.filter(Boolean).join(', ').slice(0, 300);
  return new InputError(
    names ? `it needs columns for ${wanted}, but has: ${names}.` : 'the file is empty.',
  );
}

function tableOf<Field extends string>(
  { headers }: Layout<Field>,
  positions: Map<Field, number>,
  names: readonly (string | null)[],
  columns: readonly string[],
  from: string,
): Table<Field> {
  const fields = Object.keys(headers) as Field[];
  const cells = fields.map((field) => {
    const position = positions.get(field);
    const text = position === undefined ? 'NULL' : identifier(columns[position]);
    return `nullif(trim(${text}::VARCHAR), '') AS ${identifier(field)}`;
  });
  const isFilled = `coalesce(${fields.map(identifier).join(', ')}) IS NOT NULL`;
  return {
    relation: `(FROM (SELECT ${cells.join(', ')} FROM ${from}) WHERE ${isFilled})`,
    found: new Map([...positions].map(([field, position]) => [field, names[position] ?? ''])),
  };
}

class EndlessLineError extends InputError {
  override message =
    'reading it ran out of memory. Look for a line, or a quote, that does not end.';
}

/** Runs a query over a user's file, and blames the file for a failure. */
export async function queryFile<Row>(database: Database, sql: string): Promise<Row[]> {
  try {
    return await database.rows<Row>(sql);
  } catch (error) {
    const message = messageOf(error);
    if (/unicode|utf-?8/i.test(message))
      throw new InputError('it is not UTF-8 text. Save it as "CSV UTF-8".');
    // DuckDB looks at a line's length only once it has all of it.
    if (message.startsWith('Out of Memory')) throw new EndlessLineError();
    throw new InputError(message.split('\n')[0]);
  }
}

export async function openTable<Field extends string>(
  database: Database,
  file: string,
  layout: Layout<Field>,
): Promise<Table<Field>> {
  const magic = (await headOf(file)).toString('latin1');
  if (magic.startsWith('PK\x03\x04'))
    throw new InputError('it is a zip archive or a workbook. Save the table as CSV.');
  // DuckDB would take these characters of a path for a pattern.
  const path = literal(file.replace(/[*?[]/g, '[$&]'));

  if (magic.startsWith('PAR1')) {
    const from = `read_parquet(${path}, hive_partitioning = false)`;
    const described = await queryFile<{ column_name: string }>(database, `DESCRIBE FROM ${from}`);
    const names = described.map(({ column_name }) => column_name);
    const positions = matchHeaders(layout, names);
    if (!positions) throw missingColumns(layout, names);
    return tableOf(layout, positions, names, names, from);
  }

  // DuckDB's sniffer is misled by a title above the header, so try each separator on the first rows.
  const columns = range(MAX_COLUMNS).map((i) => `c${i}`);
  const csv = (separator: string, width: number): string =>
    `read_csv(${path}, delim = ${literal(separator)}, quote = '"', escape = '"', header = false,
      auto_detect = false, null_padding = true, strict_mode = false, parallel = false, hive_partitioning = false,
      compression = '${magic.startsWith('\x1f\x8b') ? 'gzip' : 'none'}',
      columns = {${columns
        .slice(0, width)
        .map((name) => `${name}: 'VARCHAR'`)
        .join(', ')}})`;
  const filled = (row: readonly (string | null)[]): number => row.filter(Boolean).length;
  let widest: (string | null)[] = [];
  let failure: unknown;
  for (const separator of SEPARATORS) {
    const sql = `SELECT [*COLUMNS(*)] AS cells FROM ${csv(separator, MAX_COLUMNS)} LIMIT ${ROWS_ABOVE_HEADER + 1}`;
    const rows = await queryFile<{ cells: (string | null)[] }>(database, sql).catch(
      (error: unknown) => {
        if (error instanceof EndlessLineError) throw error;
        failure ??= error;
        return [];
      },
    );
    for (const [index, { cells }] of rows.entries()) {
      const positions = matchHeaders(layout, cells);
      if (filled(cells) > filled(widest)) widest = cells;
      if (!positions) continue;
      const width = cells.findLastIndex(Boolean) + 1;
      return tableOf(
        layout,
        positions,
        cells,
        columns,
        `(FROM ${csv(separator, width)} OFFSET ${index + 1})`,
      );
    }
  }
  throw failure instanceof InputError ? failure : missingColumns(layout, widest);
}

/** SQL for the number that a text spells, with a decimal comma, a typeset minus or a degree sign. */
export const numberOf = (text: string): string =>
  `TRY_CAST(translate(${text}, ',−°', '.-') AS DOUBLE)`;
