import { type Command, InvalidArgumentError, Option } from 'commander';
import { lazily, positive, reader } from '../grammar.js';

function metres(text: string): number {
  if (!/^\d+(\.\d+)?$/.test(text)) throw new InvalidArgumentError('Expected a number of metres.');
  return Number(text);
}

export function addSitingCommands(program: Command): void {
  reader(
    program,
    'sites',
    'pick places for new ports, or score your own shortlist',
    'sites --count 20 --spacing 400 --exclude private-land.geojson --out sites.geojson',
    'sites --candidates shortlist.csv',
  )
    .option('--count <N>', 'how many (default: 10, or every candidate)', positive)
    .option(
      '--spacing <METRES>',
      'the least distance to a port or another site (default: 300)',
      metres,
    )
    .option('--include <FILE>', 'only inside these GeoJSON or .poly polygons')
    .option('--exclude <FILE>', 'not inside these polygons')
    .addOption(
      new Option(
        '--candidates <FILE>',
        'score these positions: a table with id, lat and lon',
      ).conflicts(['spacing', 'include', 'exclude']),
    )
    .option('--out <FILE>', 'also write the sites as .geojson, .csv or .parquet')
    .action(lazily(() => import('./sites.js'), 'sites'));
}
