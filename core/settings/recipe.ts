import { z } from 'zod';
import type { Recipe } from '../learn/model.js';
import type { Settings } from '../settings.js';
import { meta, regionName, whole } from './fields.js';

export const recipeSettings = {
  profile: z.enum(['fast']).default('fast').meta(meta('NAME', 'the recipe for images and encoder')),
  epochs: whole(1, 1000)
    .optional()
    .meta(meta('N', 'passes over the windows (default: by their number)')),
  seed: whole(0, 2 ** 32)
    .default(0)
    .meta(meta('N', 'seeds sampling and training')),
  dimensions: whole(2, 1024).default(64).meta(meta('N', 'the length of a vector')),
  retrain: z
    .boolean()
    .default(false)
    .meta(meta(undefined, "train anew; don't keep the region's model")),
  model: regionName.optional().meta(meta('REGION', "embed with that region's model")),
};

export function recipeOf({ profile, dimensions, epochs, seed }: Settings): Recipe {
  return { profile, dimensions, seed, ...(epochs && { epochs }) };
}
