import { z } from 'zod';
import { parseFlags } from '../settings.js';
import { meta, whole } from '../settings/fields.js';
import { recipeSettings } from '../settings/recipe.js';

export const STUDY_NAMES = [
  'encoders',
  'rotation',
  'data-fraction',
  'dimensions',
  'objectives',
  'semantics',
  'backtest',
  'consensus',
  'poi-profile',
  'flow',
] as const;

export type StudyName = (typeof STUDY_NAMES)[number];

const { profile, seed, encoder, weights, windows, epochs, dimensions, device } = recipeSettings;

/** A part of the recipe that is left out stays as in the region's own model. */
export const studyOptions = z.object({
  profile: profile.unwrap().optional().meta(meta('NAME', "fast or paper (default: the region's)")),
  encoder,
  weights,
  windows,
  epochs,
  dimensions,
  device,
  seed: seed
    .unwrap()
    .optional()
    .meta(seed.meta() ?? {}),
  sample: whole(16, 1_000_000)
    .optional()
    .meta(meta('N', 'embed at most this many cells, and ports (default: --windows, or 25000)')),
  repeats: whole(1, 1000).default(20).meta(meta('N', 'random splits per figure (default: 20)')),
  distance: whole(1, 100_000)
    .optional()
    .meta(meta('METRES', "candidates lie this far from any port (default: by the ports' spacing)")),
  only: z
    .string()
    .optional()
    .meta(meta('A,B', 'train only these rows of the table, such as cnn,resnet18')),
});

export type StudySettings = z.output<typeof studyOptions> & {
  study: StudyName;
  store: string;
  name: string;
  snapshot?: string;
};

export function parseStudyOptions(options: object): z.output<typeof studyOptions> {
  return parseFlags(studyOptions, options);
}
