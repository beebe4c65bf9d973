/** Runs three cities with the default settings, and prints the tables of docs/siting.md. */
import { formatTable } from '../cli/output.js';
import { Esle } from '../test/support/cli.js';
import { realFile } from './support/measure.js';

const osm = (file: string) => ['--osm', realFile(`osm/${file}`)];
const bike = (file: string) => realFile(`bike/${file}`);

const CITIES = {
  tokyo: [
    ...osm('tokyo-2021-rebuilt.osm.pbf'),
    ...['--ports', bike('tokyo/docomo_cycle_station_20241013.csv')],
    ...['--earlier-ports', bike('tokyo/docomo_tokyo_gbfs_station_information_2022.json')],
  ],
  boston: [
    ...osm('boston-2021-rebuilt.osm.pbf'),
    '--ports',
    bike('boston/ports_history.csv'),
    '--opened-before',
    '2022',
  ],
  vancouver: [...osm('vancouver-2015.osm.pbf'), '--ports', bike('vancouver/stations.csv')],
};

const esle = new Esle(process.env.ESLE_STORE ? { ESLE_STORE: process.env.ESLE_STORE } : {});
// A city must be drawn before another can learn from it.
for (const [name, flags] of Object.entries(CITIES))
  await esle.json('run', '--name', name, ...flags, '--until', 'render');
for (const [name, flags] of Object.entries(CITIES)) {
  const others = Object.keys(CITIES).filter((other) => other !== name);
  await esle.json('run', '--name', name, ...flags, '--ports-of', ...others);
  const rows = await esle.query(
    `PIVOT (FROM metrics WHERE task != 'labels' OR metric = 'macro_f1') ON method
       USING first(printf('%.3f ± %.3f', value, sd)) GROUP BY task, protocol, metric ORDER BY ALL`,
    ...['--name', name],
  );
  console.log(`${name}\n${formatTable(rows)}\n`);
}
