import path from 'node:path';
import pMap from 'p-map';
import { isSound, type ObjectKey } from './objects.js';
import type { Store } from './store.js';

export interface Fault {
  key: ObjectKey;
  fault: 'missing' | 'damaged';
}

export async function findFaults(store: Store, keys: Iterable<ObjectKey>): Promise<Fault[]> {
  const inspect = async (key: ObjectKey): Promise<Fault[]> => {
    const bytes = await store.get(key);
    return bytes && isSound(key, bytes) ? [] : [{ key, fault: bytes ? 'damaged' : 'missing' }];
  };
  return (await pMap(keys, inspect, { concurrency: 8 })).flat();
}

/** Moves a damaged object out of the way, so that the step that made it is done again. */
export async function setAside(store: Store, key: ObjectKey): Promise<void> {
  const bytes = await store.get(key);
  if (!bytes || isSound(key, bytes)) return;
  await store.put(`damaged/${path.posix.basename(key)}`, bytes);
  await store.delete(key);
}
