import assert from 'node:assert/strict';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { tableFromIPC } from 'apache-arrow';
import { run, Snapshot } from '../../dist/api.js';
import { metresBetween } from '../../core/map/box.js';
import { sha256 } from '../../core/store/objects.js';
import { Esle } from '../support/cli.js';
import { newFile } from '../support/files.js';
import { rectangle } from '../support/osm.js';
import { LAKE_CENTRE, makeTown, TOWN_BOX, TOWN_CENTRE } from '../support/town.js';

describe('esle run on a town', () => {
  const esle = new Esle();
  const { map, stations } = makeTown();
  const osm = newFile('town.osm.pbf', map.toPbf());
  const town = ['--name', 'town'];
  const open = (name: string) => Snapshot.open({ store: esle.store, name });
  let published: { model: string; cells: number };

  before(async () => {
    writeFileSync(
      `${esle.directory}/esle.yaml`,
      `osm: ${osm}\nports: osm:amenity=bicycle_rental\nepochs: 15\n`,
    );
    published = await esle.json('run');
    writeFileSync(`${esle.directory}/esle.yaml`, '');
  });

  it('publishes a manifest that says what the snapshot is', async () => {
    const { manifest } = await open('town');
    assert.equal(manifest.formatVersion, 1);
    assert.equal(manifest.source.timestamp, '2024-05-06T07:08:09.000Z');
    assert.equal(manifest.model?.id, published.model);
    assert.equal(manifest.settings.epochs, 15);
    assert.match(manifest.licence, /OpenStreetMap contributors.*ODbL/);
    assert.deepEqual(manifest.cells, { expected: published.cells, present: published.cells });
    for (const part of Object.values(manifest.tables).flat()) {
      assert.equal(sha256(readFileSync(`${esle.store}/${part!.key}`)), part!.sha256);
    }
  });

  it('has a row in each table for every cell', async () => {
    const [row] = await esle.query(
      `SELECT count(DISTINCT cell_id) AS cells, min(len(vector)) AS vector, min(len(context)) AS context,
         bool_and((counts.building > 60) = (building_more = 1)) AS agree
       FROM cells JOIN counts USING (cell_id) JOIN labels USING (cell_id) JOIN embeddings USING (cell_id)`,
      ...town,
    );
    assert.deepEqual(row, { cells: published.cells, vector: 64, context: 128, agree: true });
    assert.ok(published.cells > 500);
  });

  it('learns the labels of blocks that it did not see', async () => {
    const metrics = await esle.query(
      "SELECT metric, value FROM metrics WHERE task = 'labels'",
      ...town,
    );
    assert.equal(metrics.length, 8);
    for (const { metric, value } of metrics)
      assert.ok(value > 0.7 && value <= 1, `${metric} is ${value}`);
  });

  it('ranks central sites first, and none in the lake or at a port', async () => {
    const sites = await esle.query('FROM sites ORDER BY rank', ...town);
    assert.equal((await esle.query('FROM ports', ...town)).length, stations.length);
    for (const site of sites.slice(0, 10)) assert.ok(metresBetween(site, TOWN_CENTRE) < 2000);
    for (const site of sites) {
      assert.ok(metresBetween(site, LAKE_CENTRE) > 400);
      assert.ok(stations.every(([lon, lat]) => metresBetween(site, { lon, lat }) > 120));
    }
  });

  it('finds the places most like the centre, as SQL does', async () => {
    const [{ cell_id }] = await esle.query(
      'SELECT cell_id FROM counts ORDER BY building DESC LIMIT 1',
      ...town,
    );
    const found = await esle.json('similar', cell_id, '--count', '5', ...town);
    const expected = await esle.query(
      `SELECT b.cell_id FROM embeddings a, embeddings b WHERE a.cell_id = '${cell_id}' AND b.cell_id != a.cell_id
       ORDER BY list_cosine_similarity(a.vector::DOUBLE[], b.vector::DOUBLE[]) DESC LIMIT 5`,
      ...town,
    );
    assert.deepEqual(
      found.map(({ cell_id }: { cell_id: string }) => ({ cell_id })),
      expected,
    );
    assert.ok(metresBetween(found[0], TOWN_CENTRE) < 1500);
    await esle.fails(2, /no cell near -33.9,151.2/, 'similar', '-33.9,151.2', ...town);
  });

  it('exports Arrow, GeoParquet, CSV and GeoJSON', async () => {
    const exported = async (table: string, name: string) => {
      await esle.json('export', table, name, ...town);
      return readFileSync(`${esle.directory}/${name}`);
    };
    const arrow = tableFromIPC(await exported('embeddings', 'e.arrow'));
    assert.deepEqual([arrow.numRows, arrow.get(0)!.vector.length], [published.cells, 64]);

    await exported('embeddings', 'e.parquet');
    const [{ geo }] = await esle.query(
      "SELECT decode(value) AS geo FROM parquet_kv_metadata('e.parquet') WHERE key = 'geo'",
      ...town,
    );
    assert.equal(JSON.parse(geo).version, '1.1.0');
    const [point] = await esle.query(
      "SELECT st_astext(geometry) AS text, lat, lon FROM 'e.parquet' LIMIT 1",
      ...town,
    );
    assert.equal(point.text, `POINT (${point.lon} ${point.lat})`);

    assert.equal(
      String(await exported('counts', 'c.csv'))
        .trim()
        .split('\n').length,
      published.cells + 1,
    );
    const { features } = JSON.parse(String(await exported('sites', 's.geojson')));
    const [best] = await esle.query('FROM sites LIMIT 1', ...town);
    assert.deepEqual(features[0], {
      type: 'Feature',
      geometry: { type: 'Point', coordinates: [best.lon, best.lat] },
      properties: best,
    });
  });

  it('changes no raster and no feature when every bike station is removed', async () => {
    const without = newFile('bare.osm.pbf', makeTown(0, { withStations: false }).map.toPbf());
    await esle.json('run', '--osm', without, '--model', 'town');
    await esle.json('run', '--osm', osm, '--model', 'town', '--name', 'no-ports');
    // `pieces` is the checksum of a list of checksums: shards, counts, rasters, vectors and all.
    const [bare, ...others] = await Promise.all(['bare', 'town', 'no-ports'].map(open));
    for (const other of others) {
      assert.notEqual(other.manifest.source.sha256, bare.manifest.source.sha256);
      assert.equal(other.manifest.pieces, bare.manifest.pieces);
    }
  });

  it("gives a point a cell's vector and context, whichever other points are asked for", async () => {
    const [cell] = await esle.query(
      'FROM cells JOIN embeddings USING (cell_id) WHERE NOT blank LIMIT 1 OFFSET 99',
      ...town,
    );
    const points = newFile('points.csv', `id,lat,lon\n=1+1,${cell.lat},${cell.lon}\n`);
    await run({ osm, points, model: 'town', name: 'points', store: esle.store });
    const [point] = await (await open('points')).query('FROM embeddings');
    for (const column of ['vector', 'context']) {
      (point[column] as number[]).forEach((value, i) =>
        assert.ok(Math.abs(value - cell[column][i]) < 1e-3),
      );
    }
    await esle.json('export', 'cells', 'cells.csv', '--name', 'points');
    assert.match(readFileSync(`${esle.directory}/cells.csv`, 'utf8'), /^'=1\+1,/m);
  });

  it('keeps to an outline, and lets a run that stopped early be queried', async () => {
    const area = newFile(
      'area.geojson',
      JSON.stringify({
        type: 'Polygon',
        coordinates: [
          [
            [10.02, 45.02],
            [10.06, 45.02],
            [10.02, 45.06],
            [10.02, 45.02],
          ],
        ],
      }),
    );
    await esle.json(
      'run',
      '--osm',
      osm,
      '--area',
      area,
      '--grid',
      'h3:8',
      '--until',
      'render',
      '--name',
      'corner',
    );
    const cells = await esle.query('FROM cells JOIN counts USING (cell_id)', '--name', 'corner');
    assert.ok(cells.length > 5);
    for (const { cell_id, lat, lon } of cells)
      assert.ok(cell_id.startsWith('88') && lat > 45.02 && lon > 10.02 && lat + lon < 55.08);
    assert.ok(!existsSync(`${esle.store}/regions/corner/current.json`));
  });

  it('finds the extent of a map that states none, though a long way leaves it', async () => {
    const { map } = makeTown();
    map.box = undefined;
    map.way(
      [
        [10.05, 45.05],
        [14, 48],
      ],
      { railway: 'rail' },
    );
    map.way(rectangle(5, 40, 15, 50), { landuse: 'forest' });
    const { cells } = await esle.json(
      'run',
      '--osm',
      newFile('loose.pbf', map.toPbf()),
      '--until',
      'render',
    );
    assert.ok(
      cells >= published.cells && cells < 1.4 * published.cells,
      `${cells} cells in ${JSON.stringify(TOWN_BOX)}`,
    );
  });

  it('reports what it finds on the machine', async () => {
    const checks = await esle.json('doctor');
    assert.match(
      checks.find(({ check }: { check: string }) => check === 'tensorflow').found,
      /loads, and runs on/,
    );
  });
});
