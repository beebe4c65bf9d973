/** The one schema behind both the flags of `esle run` and the keys of esle.yaml. */
import { z } from 'zod';
import { InputError } from './errors.js';
import { type Box, unwrapped, WORLD } from './map/box.js';
import type { Grid } from './map/grids.js';
import { crawlingSettings, checkSource } from './settings/crawling.js';
import { file, location, meta, regionName } from './settings/fields.js';
import { recipeSettings } from './settings/recipe.js';
import { refreshSettings } from './settings/refresh.js';
import { sitingSettings } from './settings/siting.js';

export const DEFAULT_STORE = 'esle-store';

function boxFault({ west, south, east, north }: Box): string | undefined {
  if (
    Math.max(Math.abs(west), Math.abs(east)) > 180 ||
    south < WORLD.south ||
    north > WORLD.north
  ) {
    return 'longitudes must lie within ±180 and latitudes within ±85; the order is W,S,E,N';
  }
  if (south >= north)
    return `the box is inverted: south (${south}) must be less than north (${north})`;
  if (west >= unwrapped({ west, south, east, north }).east)
    return `the box is inverted: west (${west}) must be less than east (${east})`;
  return undefined;
}

const box = z
  .preprocess(
    (value) =>
      typeof value === 'string'
        ? value
            .trim()
            .split(/\s*,\s*|\s+/)
            .map(parseDecimal)
        : value,
    z.array(z.number('expected four numbers, W,S,E,N')).length(4, 'expected four numbers, W,S,E,N'),
  )
  .transform(([west, south, east, north]): Box => ({ west, south, east, north }))
  .superRefine((value, context) => {
    const fault = boxFault(value);
    if (fault) context.addIssue(fault);
  })
  .transform(unwrapped);

function parseDecimal(text: string): number {
  return text === '' ? NaN : Number(text);
}

export const settingsSchema = z.strictObject({
  name: regionName.meta(meta('NAME', "the region (default: the map file's name)")),
  store: location.default(DEFAULT_STORE).meta(file('DIR', 'a directory, or s3://bucket/prefix')),
  osm: location.optional().meta(file('FILE', 'the map: an .osm.pbf or GeoJSON file, or its URL')),
  ...crawlingSettings,
  bbox: box.optional().meta(meta('W,S,E,N', 'narrow the region to a box')),
  area: location.optional().meta(file('FILE', 'narrow the region to a GeoJSON or .poly outline')),
  grid: z
    .string()
    .toLowerCase()
    .regex(/^(jis|h3:(\d|1[0-2]))$/, 'expected jis, or h3:0 to h3:12')
    .transform((grid) => grid as Grid)
    .optional()
    .meta(meta('GRID', 'the cells: h3:9 (default), another H3 resolution, or jis')),
  points: location.optional().meta(file('FILE', 'your own cells: a table with id, lat and lon')),
  ...recipeSettings,
  ...sitingSettings,
  ...refreshSettings,
  until: z
    .enum(['crawl', 'render', 'train', 'embed'])
    .optional()
    .meta(meta('STAGE', 'stop after crawl, render, train or embed, and publish nothing')),
});

export type Settings = z.output<typeof settingsSchema>;

/** Settings as a caller of the API gives them. */
export type Options = Partial<Omit<Settings, 'bbox'>> & { bbox?: string | number[] };

const EXCLUSIVE = [
  ['osm', 'overpass'],
  ['grid', 'points'],
  ['model', 'retrain'],
] as const;

export const flagOf = (key: string): string =>
  `--${key.replace(/[A-Z]/g, (c) => `-${c.toLowerCase()}`)}`;

export const OSM_TAG_PREFIX = 'osm:';

export function nameAfter(source: unknown): string {
  const base = typeof source === 'string' ? source.split(/[?#]/)[0].split('/').at(-1) : undefined;
  const name = base
    ?.replace(/\..*/, '')
    .replace(/[^\p{L}\p{N}_-]+/gu, '-')
    .slice(0, 64);
  return regionName.safeParse(name ?? '').data ?? 'region';
}

/** Throws with a line for each flag that is at fault. */
export function parseFlags<Schema extends z.ZodType>(
  schema: Schema,
  options: object,
): z.output<Schema> {
  const parsed = schema.safeParse(options);
  if (parsed.success) return parsed.data;
  const faults = parsed.error.issues.map(({ path, message }) =>
    path.length > 0 ? `${flagOf(String(path[0]))}: ${message}.` : `${message}.`,
  );
  throw new InputError([...new Set(faults)].join('\n'));
}

export function parseSettings(options: Record<string, unknown>): Settings {
  const settings = parseFlags(settingsSchema, {
    ...options,
    name: options.name ?? nameAfter(options.osm),
  });
  for (const [one, other] of EXCLUSIVE) {
    if (settings[one] && settings[other]) {
      throw new InputError(`Give ${flagOf(one)} or ${flagOf(other)}, not both.`);
    }
  }
  checkSource(settings);
  return settings;
}
