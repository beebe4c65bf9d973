import { setImmediate as yieldToEvents } from 'node:timers/promises';
import { loadCheckpoint, saveCheckpoint } from '../core/learn/checkpoints.js';
import { describeDevice, type Device } from '../core/learn/device.js';
import type { EncoderName, Model, Recipe } from '../core/learn/model.js';
import { decodeWeights, encodeWeights } from '../core/learn/parameters.js';
import { encoderOf, PROFILES } from '../core/learn/profiles.js';
import { sampleWindows } from '../core/learn/sample.js';
import { Training } from '../core/learn/train.js';
import { withRole } from '../core/map/pieces.js';
import {
  checksumOf,
  getJsonObject,
  getObject,
  type ObjectKey,
  putJsonObject,
  putObject,
} from '../core/store/objects.js';
import { once, recipeHash } from '../core/store/steps.js';
import { openStore } from '../core/store/store.js';
import type { ModelOrder } from './choose-model.js';
import type { Placement, TrainerContext } from './trainer.js';
import type { Pieces } from './types.js';

const CHECKPOINT_EVERY_MS = 5000;
/** Large weights are saved less often, so that saving takes at most this share of the time. */
const CHECKPOINT_SHARE = 0.02;

/** A whole batch through one of these would take from 4 to 25 GB of a CPU's memory. */
const PAPER_WINDOWS_AT_ONCE: Partial<Record<EncoderName, number>> = {
  funnel: 4,
  resnet18: 16,
  resnet50: 8,
  resnet101: 8,
  resnet152: 8,
};

function windowsAtOnce(recipe: Recipe, { kind }: Device): number {
  const isTight = kind === 'cpu' && recipe.profile === 'paper';
  return (
    (isTight ? PAPER_WINDOWS_AT_ONCE[encoderOf(recipe)] : undefined) ??
    PROFILES[recipe.profile].batch
  );
}

export async function train(
  input: ModelOrder & Placement & { store: string; pieces: Pieces; pretrained?: ObjectKey },
  { device, parts, report }: TrainerContext,
): Promise<Model> {
  const { recipe, generation, pretrained } = input;
  const store = await openStore(input.store);
  const pieces = withRole(await getJsonObject(store, input.pieces), 'learning');
  const inputs = [
    recipe,
    generation,
    pretrained,
    pieces.map(({ cells, tallies, rasters, pictures, shard }) => [
      cells,
      tallies,
      recipe.profile === 'fast' ? rasters : (pictures ?? shard),
    ]),
  ];
  const checkpointKey = `checkpoints/${recipeHash('train', inputs)}.arrow.gz`;

  const model = await once(store, 'train', inputs, async (): Promise<Model> => {
    const reseeded = { ...recipe, seed: recipe.seed + generation * 2 ** 33 };
    const { examples, trainedBlocks } = await sampleWindows(store, pieces, reseeded);
    using training = new Training(examples, reseeded, {
      checkpoint: await loadCheckpoint(store, checkpointKey),
      pretrained: pretrained ? decodeWeights(await getObject(store, pretrained)) : undefined,
      windowsAtOnce: Math.ceil(windowsAtOnce(recipe, device) / parts),
    });

    let due = Date.now() + CHECKPOINT_EVERY_MS;
    for (; training.step < training.steps; await yieldToEvents()) {
      report({ done: training.step, total: training.steps, unit: 'steps' });
      await training.advance();
      const now = Date.now();
      if (now < due) continue;
      await saveCheckpoint(store, checkpointKey, await training.checkpoint());
      due = now + Math.max(CHECKPOINT_EVERY_MS, (Date.now() - now) / CHECKPOINT_SHARE);
    }

    const weights = await putObject(
      store,
      'weights',
      'arrow',
      encodeWeights(await training.weights()),
    );
    return {
      id: checksumOf(weights).slice(0, 16),
      weights,
      recipe,
      generation,
      trainedBlocks: await putJsonObject(store, 'blocks', trainedBlocks),
      windows: examples.length,
      epochs: training.epochs,
      losses: await training.epochLosses(),
      device: describeDevice(device),
      effort: training.effort,
    };
  });
  await store.delete(checkpointKey);
  return model;
}
