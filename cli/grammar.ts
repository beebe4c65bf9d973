/** What all commands have in common. */
import { type Command, InvalidArgumentError, Option } from 'commander';
import type { ZodType } from 'zod';
import { DEVICE_CHOICES } from '../core/learn/device.js';
import { DEFAULT_STORE, flagOf, settingsSchema } from '../core/settings.js';
import type { SettingMeta } from '../core/settings/fields.js';

export function positive(text: string): number {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError('Expected a positive whole number.');
  return Number(text);
}

export function command(
  parent: Command,
  signature: string,
  description: string,
  ...examples: string[]
): Command {
  return parent
    .command(signature)
    .description(description)
    .option('--name <NAME>', 'the region')
    .option('--store <DIR>', `a directory, or s3://bucket/prefix (default: ${DEFAULT_STORE})`)
    .option('--json', 'print the result as JSON')
    .addHelpText(
      'after',
      examples.length > 0
        ? `\nExamples:\n${examples.map((line) => `  esle ${line}`).join('\n')}`
        : '',
    );
}

export const reader = (...args: Parameters<typeof command>): Command =>
  command(...args).option('--snapshot <ID>', 'the snapshot (default: the current one)');

export const DETACH = [
  '--detach',
  'start the run on a cluster or under `esle up`, and return',
] as const;

export const deviceOption = (description: string): Option =>
  new Option('--device <NAME>', description).choices(DEVICE_CHOICES).default('auto');

/** A flag for each field that describes itself. */
export function withFlags(target: Command, { shape }: { shape: Record<string, ZodType> }): Command {
  for (const [key, field] of Object.entries(shape)) {
    const meta = field.meta() as SettingMeta | undefined;
    // `command` adds the region and the store.
    if (!meta || key === 'name' || key === 'store') continue;
    const { argument, description } = meta;
    target.option(argument ? `${flagOf(key)} <${argument}>` : flagOf(key), description);
  }
  return target;
}

export const withSettings = (target: Command): Command => withFlags(target, settingsSchema);

type Action = (...args: never[]) => void | Promise<void>;

/** An action whose code loads only when it runs. */
export const lazily =
  <Name extends string>(load: () => Promise<Record<Name, Action>>, name: Name) =>
  async (...args: unknown[]): Promise<void> =>
    (await load())[name](...(args as never[]));
