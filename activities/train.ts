import { setImmediate as yieldToEvents } from 'node:timers/promises';
import { loadCheckpoint, saveCheckpoint } from '../core/learn/checkpoints.js';
import type { Model } from '../core/learn/model.js';
import { encodeWeights } from '../core/learn/parameters.js';
import { sampleWindows } from '../core/learn/sample.js';
import { Training } from '../core/learn/train.js';
import { withRole } from '../core/map/pieces.js';
import { checksumOf, getJsonObject, putJsonObject, putObject } from '../core/store/objects.js';
import { once, recipeHash } from '../core/store/steps.js';
import { openStore } from '../core/store/store.js';
import type { ModelOrder } from './choose-model.js';
import type { TrainerContext } from './trainer.js';
import type { Pieces } from './types.js';

const CHECKPOINT_EVERY_MS = 5000;

export async function train(
  input: ModelOrder & { store: string; pieces: Pieces },
  { device, report }: TrainerContext,
): Promise<Model> {
  const { recipe, generation } = input;
  const store = await openStore(input.store);
  const pieces = withRole(await getJsonObject(store, input.pieces), 'learning');
  const inputs = [
    recipe,
    generation,
    pieces.map(({ cells, tallies, rasters }) => [cells, tallies, rasters]),
  ];
  const checkpointKey = `checkpoints/${recipeHash('train', inputs)}.arrow.gz`;

  const model = await once(store, 'train', inputs, async (): Promise<Model> => {
    const seed = recipe.seed + generation * 2 ** 33;
    const { examples, trainedBlocks } = await sampleWindows(store, pieces, seed);
    using training = new Training(
      examples,
      { ...recipe, seed },
      await loadCheckpoint(store, checkpointKey),
    );

    for (let saved = Date.now(); training.step < training.steps; await yieldToEvents()) {
      report({ done: training.step, total: training.steps, unit: 'steps' });
      training.advance();
      if (Date.now() - saved < CHECKPOINT_EVERY_MS) continue;
      await saveCheckpoint(store, checkpointKey, training.checkpoint());
      saved = Date.now();
    }

    const weights = await putObject(store, 'weights', 'arrow', encodeWeights(training.weights));
    return {
      id: checksumOf(weights).slice(0, 16),
      weights,
      recipe,
      generation,
      trainedBlocks: await putJsonObject(store, 'blocks', trainedBlocks),
      windows: examples.length,
      epochs: training.epochs,
      losses: training.epochLosses,
      device,
    };
  });
  await store.delete(checkpointKey);
  return model;
}
