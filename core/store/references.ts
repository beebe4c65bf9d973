/** Objects name each other only in JSON, so following the keys there finds all that a record needs. */
import pMap from 'p-map';
import { getOrAdd } from '../collections.js';
import { CorruptionError } from '../errors.js';
import { getJsonObject, keysIn, type ObjectKey } from './objects.js';
import type { Store } from './store.js';

export const REQUESTS_AT_ONCE = { concurrency: 32 };

/** For `catch`: takes a damaged or missing object as undefined. */
export function unlessDamaged(error: unknown): undefined {
  if (!(error instanceof CorruptionError)) throw error;
  return undefined;
}

export class References {
  private readonly known = new Map<ObjectKey, Promise<ObjectKey[]>>();

  constructor(private readonly store: Store) {}

  /** The keys, and all that they lead to. Unless `isStrict`, a damaged object just leads nowhere. */
  async from(keys: Iterable<ObjectKey>, { isStrict = false } = {}): Promise<Set<ObjectKey>> {
    const follow = async (key: ObjectKey): Promise<ObjectKey[]> =>
      isStrict ? this.namedIn(key) : ((await this.namedIn(key).catch(unlessDamaged)) ?? []);
    const found = new Set(keys);
    for (let frontier = [...found]; frontier.length > 0;) {
      const lists = frontier.filter((key) => key.endsWith('.json'));
      const named = await pMap(lists, follow, REQUESTS_AT_ONCE);
      frontier = [...new Set(named.flat())].filter((key) => !found.has(key));
      for (const key of frontier) found.add(key);
    }
    return found;
  }

  private namedIn(key: ObjectKey): Promise<ObjectKey[]> {
    return getOrAdd(this.known, key, async () => keysIn(await getJsonObject(this.store, key)));
  }
}
