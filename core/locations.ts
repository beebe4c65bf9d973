import path from 'node:path';
import { OSM_TAG_PREFIX, settingsSchema } from './settings.js';
import type { SettingMeta } from './settings/fields.js';

export const isUrl = (location: string): boolean => /^[a-z][a-z\d+]+:\/\//i.test(location);

export function resolveLocation(location: string, base = '.'): string {
  if (location.startsWith('s3://')) return location.replace(/\/+$/, '');
  return isUrl(location) || location.startsWith(OSM_TAG_PREFIX)
    ? location
    : path.resolve(base, location);
}

export function metaOf(key: string): SettingMeta | undefined {
  const { shape } = settingsSchema;
  return Object.hasOwn(shape, key)
    ? (shape[key as keyof typeof shape].meta() as SettingMeta | undefined)
    : undefined;
}

/** Makes every path absolute, since a worker has its own working directory. */
export function resolveLocations<Options extends object>(options: Options, base = '.'): Options {
  const resolve = (value: unknown): unknown => {
    if (Array.isArray(value)) return value.map(resolve);
    return typeof value === 'string' && value ? resolveLocation(value, base) : value;
  };
  const entries = Object.entries(options).map(([key, value]) => [
    key,
    metaOf(key)?.isLocation ? resolve(value) : (value as unknown),
  ]);
  return Object.fromEntries(entries) as Options;
}
