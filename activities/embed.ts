import { groupBy } from '../core/collections.js';
import { vectorColumns } from '../core/learn/embed.js';
import type { Image } from '../core/learn/images.js';
import type { Recipe } from '../core/learn/model.js';
import { decodeWeights, type Weights } from '../core/learn/parameters.js';
import { imagesOf } from '../core/learn/sample.js';
import { partOf, type Piece } from '../core/map/pieces.js';
import { columnOf, getTable, putTable } from '../core/store/arrow.js';
import { getJsonObject, getObject, type ObjectKey, putJsonObject } from '../core/store/objects.js';
import { once } from '../core/store/steps.js';
import { openStore } from '../core/store/store.js';
import type { Placement, TrainerContext } from './trainer.js';
import type { Pieces } from './types.js';

/** Gives each piece of a batch its vectors. `earlier` pieces must come from the same weights. */
export async function embed(
  input: Placement & {
    store: string;
    batch: Pieces;
    recipe: Recipe;
    weights: ObjectKey;
    earlier?: Pieces;
    /** Turns each window by a random number of right angles first. */
    isTurned?: boolean;
  },
  { parts, report }: TrainerContext,
): Promise<Pieces> {
  const { recipe, isTurned } = input;
  const store = await openStore(input.store);
  let weights: Weights | undefined;
  let earlier: Map<number, Piece[]> | undefined;

  const pieces: Piece[] = [];
  const batch = await getJsonObject(store, input.batch);
  for (const piece of batch) {
    report({ done: pieces.length, total: batch.length, unit: 'pieces' });
    const part = await imagesOf(store, piece, recipe.profile);
    const inputs = [part, input.weights, ...(isTurned ? ['turned'] : [])];
    const vectors = await once(store, 'embed', inputs, async () => {
      weights ??= decodeWeights(await getObject(store, input.weights));
      earlier ??= groupBy(
        input.earlier ? await getJsonObject(store, input.earlier) : [],
        ({ tile }) => tile,
      );
      const before = (earlier.get(piece.tile) ?? []).map((old) =>
        getTable(store, partOf(old, 'vectors')),
      );
      const images = columnOf<Image>(await getTable(store, part), 'raster');
      return putTable(
        store,
        'vectors',
        await vectorColumns(recipe, weights, images, {
          earlier: await Promise.all(before),
          isTurned,
          parts,
        }),
      );
    });
    pieces.push({ ...piece, vectors });
  }
  return putJsonObject(store, 'pieces', pieces);
}
