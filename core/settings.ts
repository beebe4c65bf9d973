/** The one schema behind both the flags of `esle run` and the keys of esle.yaml. */
import { z } from 'zod';
import { InputError } from './errors.js';
import { type Box, WORLD } from './map/box.js';
import type { Grid } from './map/grids.js';

export interface SettingMeta {
  /** How the flag's value is shown in help; absent for a switch. */
  argument?: string;
  description: string;
  /** A relative path in a config file is relative to that file. */
  isLocation?: boolean;
}

export const DEFAULT_STORE = 'esle-store';

export const regionName = z.coerce
  .string()
  .regex(/^[\p{L}\p{N}][\p{L}\p{N}._-]{0,63}$/u, 'use up to 64 letters, digits, ".", "_" and "-"');

const SECRET_PARAMETER =
  /[?&][^=&]*(token|key|sig|secret|password|credential|auth)[^=&]*=(?!\$\{)/i;
const PASSWORD = /^\w+:\/\/[^/?#]*[^/?#}]@/;

const location = z
  .string()
  .min(1)
  .refine(
    (text) => !text.includes('://') || !(SECRET_PARAMETER.test(text) || PASSWORD.test(text)),
    "the URL holds a credential, which Temporal's history would keep. Put it in an " +
      'environment variable and write ${ESLE_SECRET_NAME} in its place',
  );

function boxFault({ west, south, east, north }: Box): string | undefined {
  if (west < WORLD.west || east > WORLD.east || south < WORLD.south || north > WORLD.north) {
    return 'longitudes must lie within ±180 and latitudes within ±85; the order is W,S,E,N';
  }
  if (south >= north)
    return `the box is inverted: south (${south}) must be less than north (${north})`;
  if (west >= east) return `the box is inverted: west (${west}) must be less than east (${east})`;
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
  });

function parseDecimal(text: string): number {
  return text === '' ? NaN : Number(text);
}

const whole = (least: number, most: number): z.ZodCoercedNumber =>
  z.coerce.number('expected a number').int('expected a whole number').min(least).max(most);

const meta = (argument: string | undefined, description: string): SettingMeta & z.GlobalMeta => ({
  argument,
  description,
});
const file = (argument: string, description: string): SettingMeta & z.GlobalMeta => ({
  ...meta(argument, description),
  isLocation: true,
});

export const settingsSchema = z.strictObject({
  name: regionName.meta(meta('NAME', "the region (default: the map file's name)")),
  store: location.default(DEFAULT_STORE).meta(file('DIR', 'a directory, or s3://bucket/prefix')),
  osm: z
    .string('name the map, an .osm.pbf or GeoJSON file')
    .pipe(location)
    .meta(file('FILE', 'the map: an .osm.pbf or GeoJSON file, or its URL')),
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
  ports: location
    .regex(/^(?!osm:)|^osm:[^=]+=./, 'expected osm:key=value')
    .optional()
    .meta(file('FILE', 'existing ports: a table, GBFS, GeoJSON or osm:key=value')),
  dateOrder: z
    .enum(['dmy', 'mdy'])
    .optional()
    .meta(meta('ORDER', 'how to read 01/02/2024: dmy or mdy')),
  until: z
    .enum(['crawl', 'render', 'train', 'embed'])
    .optional()
    .meta(meta('STAGE', 'stop after crawl, render, train or embed, and publish nothing')),
});

export type Settings = z.output<typeof settingsSchema>;

/** Settings as a caller of the API gives them. */
export type Options = Partial<Omit<Settings, 'bbox'>> & { bbox?: string | number[] };

const EXCLUSIVE = [
  ['grid', 'points'],
  ['model', 'retrain'],
] as const;

export const flagOf = (key: string): string =>
  `--${key.replace(/[A-Z]/g, (c) => `-${c.toLowerCase()}`)}`;

export const OSM_TAG_PREFIX = 'osm:';

function nameAfter(source: unknown): string {
  const base = typeof source === 'string' ? source.split(/[?#]/)[0].split('/').at(-1) : undefined;
  const name = base
    ?.replace(/\..*/, '')
    .replace(/[^\p{L}\p{N}_-]+/gu, '-')
    .slice(0, 64);
  return regionName.safeParse(name ?? '').data ?? 'region';
}

export function parseSettings(options: Record<string, unknown>): Settings {
  const parsed = settingsSchema.safeParse({
    ...options,
    name: options.name ?? nameAfter(options.osm),
  });
  if (!parsed.success) {
    const faults = parsed.error.issues.map(({ path, message }) =>
      path.length > 0 ? `${flagOf(String(path[0]))}: ${message}.` : `${message}.`,
    );
    throw new InputError([...new Set(faults)].join('\n'));
  }
  for (const [one, other] of EXCLUSIVE) {
    if (parsed.data[one] && parsed.data[other]) {
      throw new InputError(`Give ${flagOf(one)} or ${flagOf(other)}, not both.`);
    }
  }
  return parsed.data;
}
