import { existsSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { closest } from 'fastest-levenshtein';
import { parse } from 'yaml';
import { InputError, messageOf } from '../core/errors.js';
import { metaOf, resolveLocation, resolveLocations } from '../core/locations.js';
import { DEFAULT_STORE, parseSettings, type Settings, settingsSchema } from '../core/settings.js';
import { regionName } from '../core/settings/fields.js';
import type { SnapshotAddress } from '../core/store/snapshot.js';

export const DEFAULT_CONFIG = 'esle.yaml';

export interface CommonFlags {
  name?: string;
  store?: string;
  snapshot?: string;
  json?: boolean;
}

const camelCase = (key: string): string =>
  key.replace(/[-_](\w)/g, (_, letter: string) => letter.toUpperCase());

/** The named file or, if there is one, the esle.yaml of the working directory. */
function readConfig(named?: string): Record<string, unknown> {
  const file = named ?? DEFAULT_CONFIG;
  if (!named && !existsSync(file)) return {};
  let content: unknown;
  try {
    content = parse(readFileSync(file, 'utf8')) ?? {};
  } catch (error) {
    throw new InputError(`Cannot read ${file}: ${messageOf(error)}`);
  }
  if (typeof content !== 'object' || Array.isArray(content)) {
    throw new InputError(
      `${file} must be a YAML mapping of settings, such as "osm: city.osm.pbf".`,
    );
  }

  const entries = Object.entries(content as object).filter(([, value]) => value !== null);
  for (const [key] of entries) {
    if (metaOf(camelCase(key))) continue;
    const nearest = closest(key.toLowerCase(), Object.keys(settingsSchema.shape));
    throw new InputError(`${file}: there is no setting "${key}". Did you mean "${nearest}"?`);
  }
  return resolveLocations(
    Object.fromEntries(entries.map(([key, value]) => [camelCase(key), value])),
    path.dirname(file),
  );
}

/** Flags win over the file, and the file over ESLE_STORE. */
export function settingsFrom(
  flags: object,
  file?: string,
  defaults: object = readConfig(file),
): Settings {
  const given = Object.fromEntries(Object.entries(flags).filter(([key]) => metaOf(key)));
  return resolveLocations(parseSettings({ store: process.env.ESLE_STORE, ...defaults, ...given }));
}

export function addressFrom(flags: CommonFlags): SnapshotAddress {
  const config = (flags.store && flags.name ? {} : readConfig()) as CommonFlags;
  const name = flags.name ?? config.name;
  if (name !== undefined && !regionName.safeParse(name).success)
    throw new InputError(`"${name}" cannot be a region's name.`);
  if (flags.snapshot && !/^[\w-]+$/.test(flags.snapshot))
    throw new InputError(`"${flags.snapshot}" cannot be a snapshot's id.`);
  return {
    store: resolveLocation(flags.store ?? config.store ?? process.env.ESLE_STORE ?? DEFAULT_STORE),
    name: name && regionName.parse(name),
    snapshot: flags.snapshot,
  };
}
