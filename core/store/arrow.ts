/** Tables as Arrow IPC files of one record batch, so that each column reads as one array. */
import * as arrow from 'apache-arrow';
import { pMapIterable } from 'p-map';
import { getObject, type ObjectKey, putObject } from './objects.js';
import type { Store } from './store.js';

export type Columns = Record<string, arrow.Vector>;

/** One file of a table. */
export interface Part {
  key: ObjectKey;
  rows: number;
}

/** Rows of equal length in one array. */
export interface Matrix<Values = Float32Array> {
  values: Values;
  width: number;
}

export function rowOf<Values extends Float32Array | Int32Array>(
  { values, width }: Matrix<Values>,
  row: number,
): Values {
  return values.subarray(row * width, (row + 1) * width) as Values;
}

const columnMaker =
  <Value>(type: arrow.DataType) =>
  (values: readonly (Value | null | undefined)[]): arrow.Vector =>
    arrow.vectorFromArray(
      values.map((value) => value ?? null),
      type,
    );

export const texts = columnMaker<string>(new arrow.Utf8());
export const doubles = columnMaker<number>(new arrow.Float64());
export const flags = columnMaker<boolean>(new arrow.Bool());
export const blobs = columnMaker<Uint8Array>(new arrow.Binary());
export const dates = columnMaker<Date>(new arrow.DateDay());
export const integers = (values: ArrayLike<number>): arrow.Vector =>
  arrow.makeVector(Int32Array.from(values));

const itemOf = (items: arrow.Vector): arrow.Field => new arrow.Field('item', items.type, true);

export function listsOf(items: arrow.Vector, valueOffsets: Int32Array): arrow.Vector {
  const type = new arrow.List(itemOf(items));
  const length = valueOffsets.length - 1;
  return arrow.makeVector(arrow.makeData({ type, length, valueOffsets, child: items.data[0] }));
}

export function fixedLists({ values, width }: Matrix<Float32Array | Int32Array>): arrow.Vector {
  const items = arrow.makeVector(values as Float32Array);
  const type = new arrow.FixedSizeList(width, itemOf(items));
  const length = values.length / width;
  return arrow.makeVector(arrow.makeData({ type, length, child: items.data[0] }));
}

export function tableOf(columns: Columns, metadata: Record<string, string> = {}): arrow.Table {
  const fields = Object.entries(columns).map(
    ([name, { type }]) => new arrow.Field(name, type, true),
  );
  const children = Object.values(columns).map(({ data }) => data[0] as arrow.Data);
  const rows = arrow.makeData({
    type: new arrow.Struct(fields),
    length: children[0].length,
    children,
  });
  const schema = new arrow.Schema(fields, new Map(Object.entries(metadata)));
  return new arrow.Table(new arrow.RecordBatch(schema, rows));
}

export function encodeTable(columns: Columns, metadata?: Record<string, string>): Uint8Array {
  return arrow.tableToIPC(tableOf(columns, metadata), 'file');
}

export function decodeTable(bytes: Uint8Array): arrow.Table {
  return arrow.tableFromIPC(bytes);
}

export async function putTable(store: Store, kind: string, columns: Columns): Promise<Part> {
  const key = await putObject(store, kind, 'arrow', encodeTable(columns));
  return { key, rows: Object.values(columns)[0].length };
}

export async function getTable(store: Store, { key }: Pick<Part, 'key'>): Promise<arrow.Table> {
  return decodeTable(await getObject(store, key));
}

/** The parts in order, with a few fetched ahead; whole, or only their `columns`. */
export function getTables(
  store: Store,
  parts: readonly Part[],
  columns?: string[],
): AsyncIterable<arrow.Table> {
  const read = async (part: Part): Promise<arrow.Table> => {
    const table = await getTable(store, part);
    return columns ? table.select(columns) : table;
  };
  return pMapIterable(parts, read, { concurrency: 8 });
}

export function vectorOf(table: arrow.Table, name: string): arrow.Vector {
  const vector = table.getChild(name);
  if (!vector) throw new Error(`the table has no column ${name}`);
  return vector;
}

export function columnOf<T>(table: arrow.Table, name: string): T[] {
  return [...vectorOf(table, name)] as T[];
}

export function matrixOf<Values extends Float32Array | Int32Array = Float32Array>(
  table: arrow.Table,
  name: string,
): Matrix<Values> {
  const vector = vectorOf(table, name);
  const width = (vector.type as arrow.FixedSizeList).listSize;
  const values = vector.data[0].children[0].values as Values;
  return { values: values.subarray(0, table.numRows * width) as Values, width };
}
