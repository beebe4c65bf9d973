import { z } from 'zod';
import { InputError } from '../errors.js';
import { DEVICE_CHOICES } from '../learn/device.js';
import { PROFILE_NAMES, type Recipe, RESNET_NAMES } from '../learn/model.js';
import { PROFILES } from '../learn/profiles.js';
import { file, location, meta, regionName, whole } from './fields.js';

export const recipeSettings = {
  profile: z
    .enum(PROFILE_NAMES)
    .default('fast')
    .meta(meta('NAME', 'the recipe: fast (default), or paper')),
  encoder: z
    .enum(['compact', 'cnn', ...RESNET_NAMES])
    .optional()
    .meta(meta('NAME', "compact, cnn, or resnet18, 50, 101 or 152 (default: the profile's)")),
  weights: location
    .optional()
    .meta(file('FILE', "start a ResNet from a safetensors file with torchvision's names")),
  windows: whole(16, 1_000_000)
    .optional()
    .meta(meta('N', 'train on at most this many mapped windows')),
  epochs: whole(1, 1000)
    .optional()
    .meta(meta('N', 'passes over the windows (default: by their number)')),
  seed: whole(0, 2 ** 32)
    .default(0)
    .meta(meta('N', 'seeds sampling and training')),
  dimensions: whole(2, 1024)
    .optional()
    .meta(meta('N', 'the length of a vector (default: 64, or 512 for paper)')),
  device: z
    .enum(DEVICE_CHOICES)
    .optional()
    .meta(
      meta('NAME', 'train and embed on cuda, webgpu or cpu (default: auto, as the worker chooses)'),
    ),
  retrain: z
    .boolean()
    .default(false)
    .meta(meta(undefined, "train anew; don't keep the region's model")),
  model: regionName.optional().meta(meta('REGION', "embed with that region's model")),
};

type Choices = Partial<Omit<Recipe, 'tiles'>> &
  Pick<Recipe, 'profile' | 'seed'> & { tiles?: unknown };

/** One spelling for each recipe, so that the same one finds the same model in the store. */
export function recipeOf(choices: Choices): Recipe {
  const { profile, seed, epochs, encoder, objective, windows, share, weights } = choices;
  const usual = PROFILES[profile];
  if (weights && profile !== 'paper') {
    throw new InputError('--weights needs --profile paper, whose images have three colours.');
  }
  return {
    profile,
    dimensions: choices.dimensions ?? usual.dimensions,
    seed,
    ...(epochs && { epochs }),
    ...(encoder && encoder !== usual.encoder && { encoder }),
    ...(objective && objective !== usual.objective && { objective }),
    ...(share && { share }),
    ...(windows && { windows }),
    ...(weights && { weights }),
    ...(choices.tiles ? { tiles: true } : {}),
  };
}
