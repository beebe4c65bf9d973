/** The command line's grammar. Each command's code loads only when it runs. */
import { createRequire } from 'node:module';
import { Command, InvalidArgumentError } from 'commander';
import { metaOf } from '../core/locations.js';
import { DEFAULT_STORE, flagOf, settingsSchema } from '../core/settings.js';

const { version } = createRequire(import.meta.url)('esle/package.json') as { version: string };

export const program = new Command('esle')
  .description('Location embeddings from OpenStreetMap, and bike-share sites from embeddings.')
  .version(version)
  .exitOverride();

function positive(text: string): number {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError('Expected a positive whole number.');
  return Number(text);
}

function command(signature: string, description: string, ...examples: string[]): Command {
  return program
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

const reader = (...args: Parameters<typeof command>): Command =>
  command(...args).option('--snapshot <ID>', 'the snapshot (default: the current one)');

function withSettings(target: Command): Command {
  for (const key of Object.keys(settingsSchema.shape).filter(
    (key) => key !== 'name' && key !== 'store',
  )) {
    const { argument, description } = metaOf(key) ?? {};
    target.option(argument ? `${flagOf(key)} <${argument}>` : flagOf(key), description);
  }
  return target;
}

type Action = (...args: never[]) => Promise<void>;

const lazily =
  <Name extends string>(load: () => Promise<Record<Name, Action>>, name: Name) =>
  async (...args: unknown[]): Promise<void> =>
    (await load())[name](...(args as never[]));

const run = (): Promise<typeof import('./run.js')> => import('./run.js');
const read = (): Promise<typeof import('./read.js')> => import('./read.js');
const control = (): Promise<typeof import('./control.js')> => import('./control.js');

withSettings(
  command(
    'run [config]',
    'turn a map into a published snapshot; flags override the config (default: esle.yaml)',
    'run --osm city.osm.pbf --ports stations.csv',
    'run --osm city.osm.pbf --points shops.csv --until render',
  ),
).action(lazily(run, 'run'));

withSettings(
  command('demo', 'run on Astana, which ships with esle, and print the best sites'),
).action(lazily(run, 'demo'));

command('status', "show where a region's run stands").action(lazily(control, 'status'));
command('cancel', "end a region's run; its finished work is kept").action(
  lazily(control, 'cancel'),
);

reader(
  'query <sql>',
  "run DuckDB SQL on a snapshot's tables",
  'query "SHOW TABLES"',
  'query "FROM sites LIMIT 5" --json',
).action(lazily(read, 'query'));

reader(
  'export <table> <file>',
  'write a table as .arrow, .parquet (GeoParquet), .csv or .geojson',
  'export embeddings city.parquet',
).action(lazily(read, 'exportTo'));

reader(
  'similar <place>',
  'find the cells most like a place: a cell_id, or LAT,LON',
  'similar 51.128,71.430 --count 5',
)
  .option('--count <N>', 'how many', positive, 10)
  // A southern latitude starts with a dash.
  .allowUnknownOption()
  .action(lazily(read, 'similar'));

command('doctor', 'report what esle finds on this machine')
  .option('--install', 'first install Temporal and TensorFlow, if they are missing')
  .action(lazily(() => import('./doctor.js'), 'doctor'));
