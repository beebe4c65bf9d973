/** What all commands have in common. */
import { type Command, InvalidArgumentError } from 'commander';
import { metaOf } from '../core/locations.js';
import { DEFAULT_STORE, flagOf, settingsSchema } from '../core/settings.js';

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

export function withSettings(target: Command): Command {
  for (const key of Object.keys(settingsSchema.shape).filter(
    (key) => key !== 'name' && key !== 'store',
  )) {
    const { argument, description } = metaOf(key) ?? {};
    target.option(argument ? `${flagOf(key)} <${argument}>` : flagOf(key), description);
  }
  return target;
}

type Action = (...args: never[]) => void | Promise<void>;

/** An action whose code loads only when it runs. */
export const lazily =
  <Name extends string>(load: () => Promise<Record<Name, Action>>, name: Name) =>
  async (...args: unknown[]): Promise<void> =>
    (await load())[name](...(args as never[]));
