import { isDeepStrictEqual } from 'node:util';
import { InputError } from '../core/errors.js';
import type { Model, Recipe } from '../core/learn/model.js';
import { recipeOf } from '../core/settings/recipe.js';
import { currentManifest, latestManifest } from '../core/store/manifest.js';
import { openStore } from '../core/store/store.js';
import type { Pieces, Run } from './types.js';

export interface ModelOrder {
  recipe: Recipe;
  generation: number;
}

export type ModelChoice =
  | {
      kept: Model;
      /** What the region's current snapshot embedded with it. */
      earlier?: Pieces;
      /** What to train if it has drifted. A borrowed model has none. */
      successor?: ModelOrder;
    }
  | { order: ModelOrder };

/** A region keeps its model, so that its vectors stay comparable, until the user asks for another. */
export async function chooseModel({ settings }: Run): Promise<ModelChoice> {
  const store = await openStore(settings.store);
  const current = await currentManifest(store, settings.name);
  const keep = (kept: Model, successor?: ModelOrder): ModelChoice => ({
    kept,
    successor,
    earlier: current?.model?.id === kept.id ? current.pieces : undefined,
  });

  if (settings.model) {
    const lender = await latestManifest(store, settings.model);
    if (!lender?.model)
      throw new InputError(
        `--model: ${store.location} has no model for a region named ${settings.model}.`,
      );
    return keep(lender.model);
  }

  const recipe = recipeOf(settings);
  const model = current?.model;
  if (!model || !isDeepStrictEqual(model.recipe, recipe))
    return { order: { recipe, generation: 0 } };
  const successor = { recipe, generation: model.generation + 1 };
  return settings.retrain ? { order: successor } : keep(model, successor);
}
