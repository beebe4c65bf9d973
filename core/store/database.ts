import { randomUUID } from 'node:crypto';
import { tmpdir } from 'node:os';
import path from 'node:path';
import * as duck from '@duckdb/node-api';
import bindings from '@duckdb/node-bindings';
import * as arrow from 'apache-arrow';

export type Row = Record<string, unknown>;

export const { quotedIdentifier: identifier, quotedString: literal } = duck;

const DAY_MS = 86_400_000;

function duckTypeOf(type: arrow.DataType): duck.DuckDBType {
  if (arrow.DataType.isFixedSizeList(type)) {
    return duck.ARRAY(duckTypeOf(type.valueType as arrow.DataType), type.listSize);
  }
  if (arrow.DataType.isFloat(type)) {
    return type.precision === arrow.Precision.DOUBLE ? duck.DOUBLE : duck.FLOAT;
  }
  if (arrow.DataType.isInt(type)) return duck.INTEGER;
  if (arrow.DataType.isBool(type)) return duck.BOOLEAN;
  if (arrow.DataType.isDate(type)) return duck.DATE;
  return duck.VARCHAR;
}

/** Numbers have the same layout on both sides and are copied whole; the rest go one by one. */
function fillColumn(chunk: duck.DuckDBDataChunk, column: number, vector: arrow.Vector): void {
  const type = vector.type as arrow.DataType;
  const isList = arrow.DataType.isFixedSizeList(type);
  const isNumber = arrow.DataType.isInt(type) || arrow.DataType.isFloat(type);
  if (vector.nullCount > 0 || !(isList || isNumber)) {
    const values = [...vector] as duck.DuckDBValue[];
    const asDate = (ms: duck.DuckDBValue): duck.DuckDBValue =>
      ms === null ? null : duck.dateValue((ms as number) / DAY_MS);
    chunk.setColumnValues(column, arrow.DataType.isDate(type) ? values.map(asDate) : values);
    return;
  }
  const source = (isList ? vector.data[0].children[0] : vector.data[0]).values as Float32Array;
  const bytes = vector.length * (isList ? type.listSize : 1) * source.BYTES_PER_ELEMENT;
  const outer = bindings.data_chunk_get_vector(chunk.chunk, column);
  const target = isList ? bindings.array_vector_get_child(outer) : outer;
  bindings.copy_data_to_vector(target, 0, source.buffer as ArrayBuffer, source.byteOffset, bytes);
}

/** Plain JSON, with whole numbers and decimals as numbers wherever a double holds them. */
const toJson: duck.DuckDBValueConverter<duck.Json> = (value, type, convert) => {
  if (typeof value === 'bigint' && Number.isSafeInteger(Number(value))) return Number(value);
  if (value instanceof duck.DuckDBDecimalValue) return value.toDouble();
  return duck.JsonDuckDBValueConverter(value, type, convert);
};

/** An in-memory DuckDB that never downloads an extension. */
export class Database implements Disposable {
  private constructor(
    private readonly instance: duck.DuckDBInstance,
    private readonly connection: duck.DuckDBConnection,
  ) {}

  /** Past `megabytes` it spills to disk, or fails. By default it may take most of the memory. */
  static async open(megabytes?: number): Promise<Database> {
    const instance = await duck.DuckDBInstance.create(':memory:', {
      autoinstall_known_extensions: 'false',
      autoload_known_extensions: 'false',
      ...(megabytes && { memory_limit: `${megabytes}MB` }),
      temp_directory: path.join(tmpdir(), `esle-duckdb-${randomUUID()}`),
    });
    return new Database(instance, await instance.connect());
  }

  [Symbol.dispose](): void {
    this.connection.closeSync();
    this.instance.closeSync();
  }

  async run(sql: string): Promise<void> {
    await this.connection.run(sql);
  }

  async rows<T = Row>(sql: string): Promise<T[]> {
    return (await this.connection.runAndReadAll(sql)).convertRowObjects(toJson) as T[];
  }

  async columnsOf(relation: string): Promise<{ name: string; type: string }[]> {
    return this.rows(
      `SELECT column_name AS name, column_type AS type FROM (DESCRIBE FROM ${relation})`,
    );
  }

  /** Creates a table from its parts, of which there must be at least one. */
  async load(
    name: string,
    tables: Iterable<arrow.Table> | AsyncIterable<arrow.Table>,
  ): Promise<void> {
    let appender: duck.DuckDBAppender | undefined;
    for await (const table of tables) {
      const { fields } = table.schema;
      const types = fields.map(({ type }) => duckTypeOf(type as arrow.DataType));
      if (!appender) {
        const columns = fields.map(
          (field, i) => `${identifier(field.name)} ${types[i].toString()}`,
        );
        await this.run(`CREATE TABLE ${identifier(name)} (${columns.join(', ')})`);
        appender = await this.connection.createAppender(name);
      }
      for (let start = 0; start < table.numRows; start += bindings.vector_size()) {
        const rows = table.slice(start, Math.min(table.numRows, start + bindings.vector_size()));
        const chunk = duck.DuckDBDataChunk.create(types, rows.numRows);
        rows.data[0].children.forEach((data, column) => {
          fillColumn(chunk, column, arrow.makeVector(data));
        });
        appender.appendDataChunk(chunk);
      }
    }
    appender?.closeSync();
  }
}
