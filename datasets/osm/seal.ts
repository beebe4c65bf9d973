/** The last step of a crawl: from fragments on the shelf to shards in the store. */
import { deserialize } from 'node:v8';
import { getOrAdd, range } from '../../core/collections.js';
import { centreOf } from '../../core/map/box.js';
import { offshoreTest } from '../../core/map/sea.js';
import { encodeShard, type PackedFeatures, unpackFeatures } from '../../core/map/shard.js';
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
    const features = range(fragments.length / SLOT).flatMap((slot) =>
      unpackFeatures(deserialize(shelf.get(fragments, slot)) as PackedFeatures),
    );
    // Where there is a coast it alone says where the sea is.
    const hasCoast = features.some(({ tags }) => tags.includes('"natural":"coastline"'));
    const put = (): Promise<ObjectKey> =>
      putObject(
        store,
        'shard',
        'arrow',
        encodeShard({ features, isOffshore: isOffshore && !hasCoast }),
      );
    const key = await (features.length > 0 ? put() : getOrAdd(emptyShards, isOffshore, put));
    sealed.push({ tile, key, features: features.length });
  }
  return sealed;
}
