import type * as arrow from 'apache-arrow';
import { InputError, messageOf } from '../errors.js';
import { getTables, type Part } from './arrow.js';
import { Database, type Row } from './database.js';
import {
  chooseRegion,
  latestManifest,
  listRegions,
  type Manifest,
  readManifest,
} from './manifest.js';
import { openStore, type Store } from './store.js';

export interface SnapshotAddress {
  store: string;
  /** May be left out when the store holds one region. */
  name?: string;
  /** By default the current one. */
  snapshot?: string;
}

/** Reads a snapshot's tables, checking every file against its checksum. Needs no Temporal. */
export class Snapshot {
  constructor(
    readonly store: Store,
    readonly manifest: Manifest,
  ) {}

  static async open({ store: location, name, snapshot }: SnapshotAddress): Promise<Snapshot> {
    const store = await openStore(location);
    const region = await chooseRegion(store, name);
    const manifest = snapshot
      ? await readManifest(store, region, snapshot)
      : await latestManifest(store, region);
    if (manifest) return new Snapshot(store, manifest);

    const regions = (await listRegions(store)).join(', ') || 'none';
    const which = snapshot ? `no snapshot ${snapshot}` : 'no snapshot';
    throw new InputError(`${region} has ${which} in ${store.location}. Regions there: ${regions}.`);
  }

  get tableNames(): string[] {
    return Object.keys(this.manifest.tables);
  }

  partsOf(table: string): Part[] {
    const parts = this.tableNames.includes(table) ? this.manifest.tables[table] : undefined;
    if (parts) return parts;
    throw new InputError(
      `The snapshot has no table ${table}. It has ${this.tableNames.join(', ')}.`,
    );
  }

  /** The table, one part at a time. Parts of `cells`, `counts`, `labels` and `embeddings` line up. */
  read(table: string): AsyncIterable<arrow.Table> {
    return getTables(this.store, this.partsOf(table));
  }

  async database(tables: readonly string[]): Promise<Database> {
    const database = await Database.open();
    for (const table of new Set(tables)) await database.load(table, this.read(table));
    return database;
  }

  /** Runs DuckDB SQL. Only the tables that it names are fetched. */
  async query(sql: string): Promise<Row[]> {
    const readsCatalogue = /\bshow\b|information_schema|duckdb_/i.test(sql);
    const isNamed = (table: string): boolean => new RegExp(`\\b${table}\\b`, 'i').test(sql);
    using database = await this.database(
      this.tableNames.filter((name) => readsCatalogue || isNamed(name)),
    );
    try {
      return await database.rows(sql);
    } catch (error) {
      const hint = messageOf(error).includes('Table with name')
        ? `\nTables: ${this.tableNames.join(', ')}.`
        : '';
      throw new InputError(messageOf(error) + hint);
    }
  }
}
