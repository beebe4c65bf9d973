import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { Esle } from '../support/cli.js';
import { newFile } from '../support/files.js';
import { makeTown } from '../support/town.js';

// Written by 0.1.0 from part of `makeTown()`. Never write it again: add another beside it.
const ARCHIVE = fileURLToPath(new URL('../fixtures/store-format-1.tar.gz', import.meta.url));

describe('a store of format 1', () => {
  const esle = new Esle();
  const vectors = () => esle.query('SELECT cell_id, vector FROM embeddings ORDER BY 1');
  before(() => execFileSync('tar', ['-xzf', ARCHIVE, '-C', esle.directory]));

  it('opens whole', async () => {
    await esle.json('verify');
    const tables = ['cells', 'counts', 'labels', 'pois', 'embeddings', 'ports', 'sites', 'metrics'];
    const sizes = tables.map((table) => `(SELECT count(*) FROM ${table}) AS ${table}`);
    assert.deepEqual(await esle.query(`SELECT ${sizes.join()}`), [
      {
        cells: 49,
        counts: 49,
        labels: 49,
        pois: 64,
        embeddings: 49,
        ports: 11,
        sites: 39,
        metrics: 9,
      },
    ]);
    assert.equal((await esle.json('sites', '--count', '1'))[0].cell_id, '891ea69958fffff');
  });

  it('lends its model to a new region, which gets the same vectors', async () => {
    const stored = await vectors();
    await esle.json(
      'run',
      '--osm',
      newFile('town.osm.pbf', makeTown().map.toPbf()),
      '--name',
      'again',
      '--model',
      'town',
      '--bbox',
      '10.05,45.03,10.08,45.05',
    );
    const again = await esle.query(
      'SELECT cell_id, vector FROM embeddings ORDER BY 1',
      '--name',
      'again',
    );
    assert.equal(again.length, stored.length);
    stored.forEach(({ vector }, row) =>
      vector.forEach((value, d) => assert.ok(Math.abs(value - again[row].vector[d]) < 1e-3)),
    );
  });
});
