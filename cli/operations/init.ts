import { mkdir, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { stringify } from 'yaml';
import { codeOf, InputError, messageOf } from '../../core/errors.js';
import { metaOf, resolveLocations } from '../../core/locations.js';
import { parseSettings } from '../../core/settings.js';
import { configSchema } from '../../core/settings/json-schema.js';
import { type CommonFlags, DEFAULT_CONFIG } from '../config.js';
import { print } from '../output.js';

const SCHEMA_FILE = 'esle.schema.json';

/** These say how to run once, and would be a trap in a file that every run reads. */
const ONE_OFF = new Set(['force', 'retrain', 'until']);

const schemaText = (): string => JSON.stringify(configSchema(), undefined, 2);

function configText(given: Record<string, unknown>): string {
  const settings = Object.entries(configSchema().properties).filter(
    ([key]) => key in given || !ONE_OFF.has(key),
  );
  const paragraphs = settings.map(([key, { description, default: usual }]) => {
    const line =
      key in given
        ? stringify({ [key]: given[key] }).trimEnd()
        : `# ${key}: ${usual === undefined ? (metaOf(key)?.argument ?? true) : stringify(usual).trim()}`;
    return `## ${description}\n${line}`;
  });
  const header =
    `# yaml-language-server: $schema=./${SCHEMA_FILE}\n` +
    '## Settings for `esle run` and `esle schedule create`. A flag overrides its key here.\n' +
    '## Paths are relative to this file.';
  return `${[header, ...paragraphs].join('\n\n')}\n`;
}

/** The flags, checked, with numbers as numbers and paths as seen from the file. */
function settingsIn(flags: object, folder: string): Record<string, unknown> {
  const given = Object.fromEntries(Object.entries(flags).filter(([key]) => metaOf(key)));
  const hasMap = 'osm' in given || 'overpass' in given;
  const parsed = parseSettings({ ...(!hasMap && { osm: 'map.osm.pbf' }), ...given }) as Record<
    string,
    unknown
  >;
  const asWritten = (key: string, value: unknown): unknown => {
    if (Array.isArray(value)) return value.map((item) => asWritten(key, item));
    if (typeof parsed[key] === 'number') return parsed[key];
    const { [key]: resolved } = resolveLocations({ [key]: value });
    return resolved === value ? value : path.relative(folder, resolved as string) || '.';
  };
  return Object.fromEntries(
    Object.entries(given).map(([key, value]) => [key, asWritten(key, value)]),
  );
}

export async function init(file = DEFAULT_CONFIG, flags: CommonFlags): Promise<void> {
  const folder = path.dirname(file);
  const schemaFile = path.join(folder, SCHEMA_FILE);
  const text = configText(settingsIn(flags, folder));
  try {
    await mkdir(folder, { recursive: true });
    await writeFile(file, text, { flag: 'wx' });
    await writeFile(schemaFile, `${schemaText()}\n`);
  } catch (error) {
    throw new InputError(
      codeOf(error) === 'EEXIST'
        ? `${file} exists already, and is left as it is.`
        : `Cannot write ${file}: ${messageOf(error)}`,
    );
  }
  print(
    flags.json,
    { config: file, schema: schemaFile },
    () =>
      `Wrote ${file}, and ${schemaFile} for your editor. Next: \`esle run${file === DEFAULT_CONFIG ? '' : ` ${file}`}\`.`,
  );
}

export function schema(flags: CommonFlags): void {
  print(flags.json, configSchema(), schemaText);
}
