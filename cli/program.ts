import { createRequire } from 'node:module';
import { Command } from 'commander';
import { EXIT_CODES } from './exit.js';
import { command, DETACH, deviceOption, lazily, reader, withSettings } from './grammar.js';
import { addCrawlingCommands } from './crawling/commands.js';
import { addNextPoiCommands } from './next-poi/commands.js';
import { addOperationsCommands } from './operations/commands.js';
import { addSitingCommands } from './siting/commands.js';
import { addStudiesCommands } from './studies/commands.js';

const { version } = createRequire(import.meta.url)('esle/package.json') as { version: string };

export const program = new Command('esle')
  .description('Location embeddings from OpenStreetMap, and bike-share sites from embeddings.')
  .version(version)
  .addHelpText(
    'after',
    `\nExit codes: ${Object.entries(EXIT_CODES)
      .map(([error, code]) => `${code} ${error}`)
      .join(', ')}; 1 for any other failure.`,
  )
  .exitOverride();

const run = (): Promise<typeof import('./run.js')> => import('./run.js');
const read = (): Promise<typeof import('./read.js')> => import('./read.js');

withSettings(
  command(
    program,
    'run [config]',
    'turn a map into a published snapshot; flags override the config (default: esle.yaml)',
    'run --osm city.osm.pbf --ports stations.csv',
    'run --osm city.osm.pbf --points shops.csv --until render',
  ),
)
  .option(...DETACH)
  .action(lazily(run, 'run'));

withSettings(
  command(
    program,
    'demo',
    'run on Astana, which ships with esle, and print the best sites',
    'demo --store /tmp/demo --epochs 3',
  ),
).action(lazily(run, 'demo'));

addCrawlingCommands(program);

reader(
  program,
  'query <sql>',
  "run DuckDB SQL on a snapshot's tables",
  'query "SHOW TABLES"',
  'query "FROM sites LIMIT 5" --json',
).action(lazily(read, 'query'));

reader(
  program,
  'export <table> <file>',
  'write a table as .arrow, .parquet (GeoParquet), .csv or .geojson',
  'export embeddings city.parquet',
).action(lazily(read, 'exportTo'));

reader(
  program,
  'report',
  "open a snapshot's map and results in the browser",
  'report --out tokyo.html',
)
  .option('--out <FILE>', 'write the page there, and do not open it')
  .action(lazily(() => import('./report.js'), 'report'));

addSitingCommands(program);
addStudiesCommands(program);
addNextPoiCommands(program);
addOperationsCommands(program);

command(
  program,
  'doctor',
  'report what esle finds on this machine',
  'doctor --install --device webgpu',
)
  .addOption(deviceOption('the device to check'))
  .option('--install', 'first install Temporal and TensorFlow, if they are missing')
  .action(lazily(() => import('./doctor.js'), 'doctor'));

const HELP_GROUPS = {
  'Make a snapshot:': 'run demo init plan',
  'Use it:': 'sites similar report query export study next-poi',
  'Steer a run:': 'status pause resume retry cancel',
  'Look after the store:': 'snapshots diff verify rollback gc',
  'Operate:': 'schedule up worker doctor schema',
};
for (const [heading, names] of Object.entries(HELP_GROUPS)) {
  for (const each of program.commands)
    if (names.split(' ').includes(each.name())) each.helpGroup(heading);
}
