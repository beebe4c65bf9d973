import assert from 'node:assert/strict';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { metresBetween } from '../../core/map/box.js';
import { Esle } from '../support/cli.js';
import { newFile } from '../support/files.js';
import { rectangle } from '../support/osm.js';
import { LAKE_CENTRE, makeTown, TOWN_CENTRE } from '../support/town.js';

describe("from an operator's files to a list of sites", () => {
  const esle = new Esle();
  const town = ['--name', 'town'];
  const { map, stations } = makeTown();
  const ports = stations.map(([lon, lat], i) => ({
    station_id: `${i}`,
    name: `=Port ${i}`,
    lat,
    lon,
  }));
  const feed = (some: typeof ports) => JSON.stringify({ data: { stations: some } });
  // The nearer the centre, the busier.
  const trips = ports.flatMap((port) =>
    Array.from(
      { length: Math.ceil(60 * Math.exp(-metresBetween(port, TOWN_CENTRE) / 800)) },
      (_, i) => `2024-06-01 ${i % 24}:30,${port.station_id},${port.station_id}`,
    ),
  );
  const header = 'started_at,start_station_id,end_station_id';
  const west = newFile(
    'west.geojson',
    JSON.stringify({ type: 'Polygon', coordinates: [rectangle(10, 45, TOWN_CENTRE.lon, 45.1)] }),
  );

  before(async () => {
    const server = createServer(({ url, headers }, response) => {
      const feeds = [{ name: 'station_information', url: `http://${headers.host}/stations` }];
      response.end(url === '/stations' ? feed(ports) : JSON.stringify({ data: { en: { feeds } } }));
    });
    await once(server.listen(0, '127.0.0.1'), 'listening');
    const halves = [0, 1].map((half) =>
      newFile('trips.csv', [header, ...trips.filter((_, i) => i % 2 === half)].join('\n')),
    );
    await esle
      .json(
        ...['run', '--osm', newFile('town.osm.pbf', map.toPbf()), '--epochs', '3'],
        ...['--ports', `http://127.0.0.1:${(server.address() as AddressInfo).port}/gbfs.json`],
        ...[
          '--earlier-ports',
          newFile('old.json', feed(ports.filter((_, i) => i % 2))),
          '--trips',
          ...halves,
        ],
      )
      .finally(() => server.close());
  });

  it('measures each protocol that the data allows, beside the baselines', async () => {
    const metrics = await esle.query(
      `SELECT task || ' ' || protocol AS test, list(DISTINCT method ORDER BY method) AS methods, bool_and(sd >= 0) AS spread
       FROM metrics WHERE task != 'labels' GROUP BY 1 ORDER BY 1`,
      ...town,
    );
    const methods = ['counts', 'distance', 'embedding', 'esle', 'labels'];
    assert.deepEqual(metrics, [
      { test: 'flow spatial', methods: methods.toSpliced(1, 1), spread: true },
      ...['growth', 'paper', 'spatial'].map((name) => ({
        test: `siting ${name}`,
        methods,
        spread: true,
      })),
    ]);
    const [{ trips: counted }] = await esle.query(
      'SELECT round(sum(flow_per_hour) * 12) AS trips FROM ports',
      ...town,
    );
    assert.equal(counted, trips.length);
  });

  it('picks spaced sites, each with its case', async () => {
    const sites = await esle.json(
      'sites',
      '--count',
      '8',
      '--spacing',
      '400',
      '--out',
      'sites.csv',
      ...town,
    );
    assert.equal(sites.length, 8);
    for (const site of sites) {
      const others = [...ports, ...sites].filter((other) => other !== site);
      assert.ok(others.every((other) => metresBetween(site, other) > 399));
      assert.ok(site.flow_low <= site.expected_flow && site.expected_flow <= site.flow_high);
      assert.ok(site.agreement > 0 && site.agreement <= 1 && site.reasons.length > 0);
      assert.equal(site.similar_ports.length, 3);
    }
    assert.match(readFileSync(`${esle.directory}/sites.csv`, 'utf8'), /,'=Port \d+; =Port/);
  });

  it('keeps inside and outside polygons', async () => {
    for (const [flag, isWest] of [
      ['--include', true],
      ['--exclude', false],
    ] as const) {
      await esle.json('sites', flag, west, '--out', 'sites.geojson', ...town);
      const { features } = JSON.parse(readFileSync(`${esle.directory}/sites.geojson`, 'utf8'));
      assert.deepEqual(
        features.map(({ geometry }) => geometry.coordinates[0] < TOWN_CENTRE.lon),
        Array(10).fill(isWest),
      );
    }
  });

  it('scores a shortlist at its own coordinates, as it scores the cells', async () => {
    const [cell] = await esle.query('FROM sites LIMIT 1', ...town);
    const rows = [
      ['lake', LAKE_CENTRE.lat, LAKE_CENTRE.lon],
      ['beside', cell.lat + 0.0007, cell.lon],
      ['same', cell.lat, cell.lon],
    ];
    const verdicts = await esle.json(
      'sites',
      '--candidates',
      newFile('list.csv', `id,lat,lon\n${rows.join('\n')}`),
      ...town,
    );
    const { same, beside, lake } = Object.fromEntries(verdicts.map((site) => [site.cell_id, site]));
    assert.ok(Math.abs(same.score - cell.score) < 1e-3 && beside.score !== same.score);
    assert.deepEqual([lake.rank, lake.obstacle], [3, 'in water']);
    await esle.fails(
      2,
      /look swapped/,
      'sites',
      '--candidates',
      newFile('list.csv', 'lat,lon\n10.05,45.04'),
      ...town,
    );
  });

  it('offers none of your points that shares its cell with a port', async () => {
    const [free] = await esle.query('FROM sites LIMIT 1', ...town);
    const points = `id,lat,lon\ntaken,${ports[0].lat},${ports[0].lon}\nfree,${free.lat},${free.lon}`;
    await esle.json(
      ...[
        'run',
        '--name',
        'points',
        '--osm',
        newFile('town.osm.pbf', map.toPbf()),
        '--model',
        'town',
      ],
      ...['--points', newFile('points.csv', points), '--ports', newFile('ports.json', feed(ports))],
    );
    assert.deepEqual(await esle.query('SELECT cell_id FROM sites', '--name', 'points'), [
      { cell_id: 'free' },
    ]);
  });

  it('ranks a town with no ports by those of another', async () => {
    const osm = newFile('other.osm.pbf', makeTown(1, { withStations: false }).map.toPbf());
    await esle.fails(
      2,
      /--ports-of nowhere: .* no such region/,
      'run',
      '--osm',
      osm,
      '--ports-of',
      'nowhere',
    );
    await esle.json('run', '--osm', osm, '--epochs', '2', '--ports-of', 'town');
    for (const site of await esle.json('sites', '--count', '5', '--name', 'other'))
      assert.ok(metresBetween(site, TOWN_CENTRE) < 1500);
  });
});
