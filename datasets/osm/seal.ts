/** The last step of a crawl: from fragments on the shelf to shards in the store. */
import { deserialize } from 'node:v8';
import { getOrAdd, range, sum } from '../../core/collections.js';
import { centreOf } from '../../core/map/box.js';
import { offshoreTest } from '../../core/map/offshore.js';
import type { Features } from '../../core/map/features.js';
import { encodeShard } from '../../core/map/shard.js';
import { type Tile, tileBox } from '../../core/map/tiles.js';
import { type ObjectKey, putObject } from '../../core/store/objects.js';
import { openStore } from '../../core/store/store.js';
import { Shelf, SLOT } from './shelf.js';

export interface StoredShard {
  tile: Tile;
  key: ObjectKey;
  features: number;
}

export interface UnsealedShard {
  tile: Tile;
  fragments: number[];
  isOffshore: boolean;
}

export function findOffshore(input: {
  scratch: string;
  coastlines: number[];
  tiles: Tile[];
}): Tile[] {
  using shelf = new Shelf(input.scratch);
  const paths = range(input.coastlines.length / SLOT).map(
    (slot) => new Int32Array(shelf.get(input.coastlines, slot).buffer),
  );
  const isOffshore = offshoreTest(paths);
  return input.tiles.filter((tile) => isOffshore(centreOf(tileBox(tile))));
}

export async function sealShards(input: {
  store: string;
  scratch: string;
  shards: UnsealedShard[];
}): Promise<StoredShard[]> {
  const store = await openStore(input.store);
  using shelf = new Shelf(input.scratch);
  const emptyShards = new Map<boolean, Promise<ObjectKey>>();
  const sealed: StoredShard[] = [];
  for (const { tile, fragments, isOffshore } of input.shards) {
    const found = range(fragments.length / SLOT).map(
      (slot) => deserialize(shelf.get(fragments, slot)) as Features,
    );
    const put = (): Promise<ObjectKey> =>
      putObject(store, 'shard', 'arrow', encodeShard(found, isOffshore));
    const key = await (found.length > 0 ? put() : getOrAdd(emptyShards, isOffshore, put));
    sealed.push({ tile, key, features: sum(found.map(({ shapes }) => shapes.length)) });
  }
  return sealed;
}
