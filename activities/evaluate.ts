import { type LabelQuality, measureLabels } from '../core/learn/label-quality.js';
import type { Model } from '../core/learn/model.js';
import { withRole } from '../core/map/pieces.js';
import { getJsonObject } from '../core/store/objects.js';
import { once } from '../core/store/steps.js';
import { openStore } from '../core/store/store.js';
import type { Pieces } from './types.js';

export async function scoreLabels(input: {
  store: string;
  pieces: Pieces;
  model: Model;
}): Promise<LabelQuality> {
  const store = await openStore(input.store);
  return once(store, 'labels', [input.pieces, input.model.trainedBlocks], async () =>
    measureLabels(
      store,
      withRole(await getJsonObject(store, input.pieces), 'learning'),
      input.model,
    ),
  );
}
