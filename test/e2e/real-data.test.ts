import assert from 'node:assert/strict';
import { Esle } from '../support/cli.js';
import { realData } from '../support/files.js';

describe('esle run on real extracts', () => {
  it('counts what a real Overpass server counts in Liechtenstein', async function () {
    const points = realData(this, 'osm/liechtenstein-2021-counts.csv');
    const esle = new Esle();
    await esle.json(
      'run',
      '--osm',
      realData(this, 'osm/liechtenstein-2021.osm.pbf'),
      '--points',
      points,
      '--until',
      'render',
    );
    const expected = await esle.query(
      `SELECT id AS cell_id, * EXCLUDE (id, lat, lon) FROM '${points}' ORDER BY 1`,
    );
    assert.equal(expected.length, 397);
    assert.deepEqual(await esle.query('FROM counts ORDER BY 1'), expected);
  });

  it("finds Vancouver's sea, and floods none of its streets", async function () {
    const esle = new Esle();
    await esle.json(
      'run',
      '--osm',
      realData(this, 'osm/vancouver-2015.osm.pbf'),
      '--until',
      'render',
    );
    const [{ sea, flooded }] = await esle.query(
      'SELECT avg(in_water::INT) AS sea, count_if(in_water AND road > 30 AND building > 60) AS flooded FROM cells JOIN counts USING (cell_id)',
    );
    assert.ok(sea > 0.35 && sea < 0.5 && flooded < 10, JSON.stringify({ sea, flooded }));
  });

  it('publishes an area as small as central Helsinki', async function () {
    const osm = realData(this, 'osm/helsinki-centre-2019.osm.pbf');
    const { cells, sites } = await new Esle().json(
      'run',
      '--osm',
      osm,
      '--ports',
      'osm:amenity=bicycle_rental',
    );
    assert.ok(cells > 30 && sites.length > 0);
  });
});
