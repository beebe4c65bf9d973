/** A snapshot's tables as Parquet, at a fixed path, for readers that know nothing of esle. */
import path from 'node:path';
import { chunkedByWeight } from '../../core/collections.js';
import { getTables } from '../../core/store/arrow.js';
import { Database, identifier } from '../../core/store/database.js';
import { writeRelation } from '../../core/store/export.js';
import { parquetFolder } from '../../core/store/manifest.js';
import type { Snapshot } from '../../core/store/snapshot.js';
import { makeScratch } from '../../infra/cache.js';

const ROWS_PER_FILE = 131_072;
/** DuckDB takes several times a file's size to write it. This is 25 MB of embeddings. */
const VECTOR_FLOATS_PER_FILE = 2 ** 21;

/** It reads every part, so a damaged one is also found before the snapshot is published. */
export async function writeParquet(snapshot: Snapshot): Promise<void> {
  const { store, manifest } = snapshot;
  await using scratch = await makeScratch();
  using database = await Database.open();
  const file = path.join(scratch.path, 'table.parquet');
  for (const table of snapshot.tableNames) {
    const dimensions = table === 'embeddings' ? manifest.model?.recipe.dimensions : undefined;
    const limit = dimensions ? VECTOR_FLOATS_PER_FILE / dimensions : ROWS_PER_FILE;
    const files = chunkedByWeight(snapshot.partsOf(table), ({ rows }) => rows, limit);
    for (const [i, parts] of files.entries()) {
      await database.load(table, getTables(store, parts));
      await writeRelation(database, identifier(table), 'parquet', file);
      await database.run(`DROP TABLE ${identifier(table)}`);
      const name = `part-${String(i).padStart(5, '0')}.parquet`;
      await store.putFile(`${parquetFolder(manifest)}/${table}/${name}`, file);
    }
  }
}
