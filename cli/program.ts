import { createRequire } from 'node:module';
import { Command } from 'commander';
import { command, lazily, positive, reader, withSettings } from './grammar.js';

const { version } = createRequire(import.meta.url)('esle/package.json') as { version: string };

export const program = new Command('esle')
  .description('Location embeddings from OpenStreetMap, and bike-share sites from embeddings.')
  .version(version)
  .exitOverride();

const run = (): Promise<typeof import('./run.js')> => import('./run.js');
const read = (): Promise<typeof import('./read.js')> => import('./read.js');
const control = (): Promise<typeof import('./control.js')> => import('./control.js');

withSettings(
  command(
    program,
    'run [config]',
    'turn a map into a published snapshot; flags override the config (default: esle.yaml)',
    'run --osm city.osm.pbf --ports stations.csv',
    'run --osm city.osm.pbf --points shops.csv --until render',
  ),
).action(lazily(run, 'run'));

withSettings(
  command(program, 'demo', 'run on Astana, which ships with esle, and print the best sites'),
).action(lazily(run, 'demo'));

command(program, 'status', "show where a region's run stands").action(lazily(control, 'status'));
command(program, 'cancel', "end a region's run; its finished work is kept").action(
  lazily(control, 'cancel'),
);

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
  'similar <place>',
  'find the cells most like a place: a cell_id, or LAT,LON',
  'similar 51.128,71.430 --count 5',
)
  .option('--count <N>', 'how many', positive, 10)
  // A southern latitude starts with a dash.
  .allowUnknownOption()
  .action(lazily(read, 'similar'));

command(program, 'doctor', 'report what esle finds on this machine')
  .option('--install', 'first install Temporal and TensorFlow, if they are missing')
  .action(lazily(() => import('./doctor.js'), 'doctor'));
