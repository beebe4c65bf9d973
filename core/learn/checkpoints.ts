import { gunzipSync, gzipSync } from 'node:zlib';
import { makeVector } from 'apache-arrow';
import { decodeTable, encodeTable, vectorOf } from '../store/arrow.js';
import type { Store } from '../store/store.js';
import type { Checkpoint } from './train.js';

/** A checkpoint has a fixed name, which cannot be its checksum; gzip's CRC stands in. */
export function saveCheckpoint(store: Store, key: string, checkpoint: Checkpoint): Promise<void> {
  const { weights, mean, variance, ...progress } = checkpoint;
  const columns = {
    weights: makeVector(weights),
    mean: makeVector(mean),
    variance: makeVector(variance),
  };
  const table = encodeTable(columns, { progress: JSON.stringify(progress) });
  return store.put(key, gzipSync(table, { level: 0 }));
}

/** A damaged checkpoint counts as none: training starts over. */
export async function loadCheckpoint(store: Store, key: string): Promise<Checkpoint | undefined> {
  const bytes = await store.get(key);
  if (!bytes) return undefined;
  try {
    const table = decodeTable(gunzipSync(bytes));
    const column = (name: string): Float32Array => vectorOf(table, name).toArray() as Float32Array;
    const progress = JSON.parse(table.schema.metadata.get('progress') ?? '') as Checkpoint;
    return {
      ...progress,
      weights: column('weights'),
      mean: column('mean'),
      variance: column('variance'),
    };
  } catch {
    return undefined;
  }
}
