/** The settings of `esle next-poi train` and `evaluate`, which are also their flags. */
import { z } from 'zod';
import { resolveLocation } from '../locations.js';
import { DEFAULT_STORE, nameAfter, parseFlags } from '../settings.js';
import { file, location, meta, regionName, whole } from '../settings/fields.js';
import { refreshSettings } from '../settings/refresh.js';
import { sitingSettings } from '../settings/siting.js';

const BASELINE_NAMES = [
  ...['popularity', 'frequent', 'transitions', 'mf', 'pmf', 'fpmc', 'prme'],
  ...['fpmc-lr', 'prme-g', 'lbp', 'lbpr-mle', 'lbpr-net'],
] as const;
const RANKER_NAMES = ['ranker', 'ranker-no-lbpr', 'ranker-no-embeddings'] as const;
const METHOD_NAMES = [...BASELINE_NAMES, ...RANKER_NAMES];

export type BaselineName = (typeof BASELINE_NAMES)[number];
export type RankerName = (typeof RANKER_NAMES)[number];

const wordsOf = (text: string): string[] => [...new Set(text.toLowerCase().match(/[^,\s]+/g))];

const listOf = <Item extends z.ZodType>(item: Item): z.ZodType<z.output<Item>[]> =>
  z.preprocess(
    (value) => (typeof value === 'string' ? wordsOf(value) : value),
    z.array(item).min(1, 'the list is empty'),
  );

const resolved = (path: string): string => resolveLocation(path);

export const trainingSchema = z.object({
  name: regionName,
  store: location.default(DEFAULT_STORE).transform(resolved),
  checkins: z
    .string('name the check-ins, a CSV, TSV or Parquet file')
    .pipe(location)
    .transform(resolved)
    .meta(file('FILE', 'the check-ins: a CSV, TSV or Parquet file, or its URL')),
  dateOrder: sitingSettings.dateOrder,
  embeddings: regionName
    .optional()
    .meta(meta('REGION', "let the ranker use that region's location embeddings")),
  seed: whole(0, 2 ** 32)
    .default(0)
    .meta(meta('N', 'seeds sampling and training')),
  webhook: refreshSettings.webhook,
});

export const evaluationSchema = trainingSchema.extend({
  protocol: z
    .enum(['paper', 'trajectory'])
    .default('trajectory')
    .meta(meta('NAME', "trajectory (default), or paper: each user's last 20%")),
  methods: listOf(z.enum(METHOD_NAMES, `expected some of ${METHOD_NAMES.join(', ')}`))
    .default([...BASELINE_NAMES, 'ranker'])
    .meta(meta('A,B', `some of ${METHOD_NAMES.join(', ')} (default: all but the last two)`)),
  targetTime: z
    .boolean()
    .default(false)
    .meta(meta(undefined, 'tell the methods when each predicted visit takes place')),
  split: z
    .enum(['validation', 'test'])
    .default('test')
    .meta(meta('NAME', 'the moves to predict: test (default) or validation')),
  tune: z
    .boolean()
    .default(false)
    .meta(meta(undefined, "first choose each baseline's settings on this file's validation moves")),
  listLengths: listOf(whole(2, 20))
    .optional()
    .meta(meta('K,K', "also try LBPR's categories with these longest lists")),
});

export type TrainingSettings = z.output<typeof trainingSchema>;
export type EvaluationSettings = z.output<typeof evaluationSchema>;

/** Settings as a caller gives them. */
export type TrainingOptions = Partial<TrainingSettings>;
export type EvaluationOptions = Partial<EvaluationSettings>;

/** Paths come out absolute. The region is named after the file unless it is given. */
export function parseOptions<Schema extends z.ZodType>(
  schema: Schema,
  options: TrainingOptions,
): z.output<Schema> {
  return parseFlags(schema, { ...options, name: options.name ?? nameAfter(options.checkins) });
}
