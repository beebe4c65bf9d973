import assert from 'node:assert/strict';
import { once } from 'node:events';
import { cpSync, existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import { metresBetween } from '../../core/map/box.js';
import { doubles, integers, putTable, texts } from '../../core/store/arrow.js';
import { type Diff, diffSnapshots } from '../../core/store/diff.js';
import { manifestKey, writeManifest } from '../../core/store/manifest.js';
import { Snapshot } from '../../core/store/snapshot.js';
import { Esle } from '../support/cli.js';
import { editAround } from '../support/edits.js';
import { makeTown, TOWN_CENTRE } from '../support/town.js';

describe('a region that is refreshed', function () {
  this.timeout(300_000);
  const esle = new Esle();
  const { map } = makeTown();
  const osm = `${esle.directory}/town.osm.pbf`;
  const open = (snapshot?: string) => Snapshot.open({ store: esle.store, snapshot });
  const receipts = (step: string) => readdirSync(`${esle.store}/steps/${step}`).length;
  const refresh = async (...flags: string[]) => open((await esle.json('run', ...flags)).snapshot);
  const rewriteVitals = async (vitals: object) => {
    const { store, manifest } = await open();
    await writeManifest(store, { ...manifest, vitals: { ...manifest.vitals!, ...vitals } });
  };
  let first: Snapshot;
  let edited: Snapshot;

  before(async () => {
    writeFileSync(osm, map.toPbf());
    await esle.json('init', '--osm', osm, '--epochs', '3');
    first = await refresh();
  });

  it('publishes Parquet at the path that current.json names', async () => {
    const { parquet } = JSON.parse(readFileSync(`${esle.store}/regions/town/current.json`, 'utf8'));
    for (const table of first.tableNames) {
      const files = `'${esle.store}/${parquet}/${table}/*.parquet'`;
      const columns = "COLUMNS(lambda name: name != 'geometry')";
      assert.deepEqual(
        await first.query(`SELECT ${columns} FROM ${files}`),
        await first.query(`FROM ${table}`),
      );
    }
  });

  it('redoes only the shards that were edited, and equals a full run with the same model', async () => {
    const rendered = receipts('render');
    editAround(map, TOWN_CENTRE, 1);
    writeFileSync(osm, map.toPbf());
    edited = await refresh();
    assert.equal(edited.manifest.model!.id, first.manifest.model!.id);
    const redone = receipts('render') - rendered;
    assert.ok(redone > 0 && redone <= rendered / 2, `${redone} of ${rendered}`);

    // A store that holds the model and nothing else has nothing to reuse.
    const fresh = new Esle();
    const { weights, trainedBlocks } = first.manifest.model!;
    for (const key of [
      weights,
      trainedBlocks,
      'regions/town/current.json',
      manifestKey('town', edited.manifest.id),
    ]) {
      cpSync(`${esle.store}/${key}`, `${fresh.store}/${key}`);
    }
    await fresh.json(
      'run',
      `${esle.directory}/esle.yaml`,
      '--store',
      fresh.store,
      '--name',
      'full',
      '--model',
      'town',
    );
    const full = await Snapshot.open({ store: fresh.store, name: 'full' });
    for (const table of ['cells', 'counts', 'labels', 'pois']) {
      assert.deepEqual(edited.manifest.tables[table], full.manifest.tables[table]);
    }
    const [got, expected] = await Promise.all(
      [edited, full].map(async (snapshot) =>
        (await snapshot.query('FROM embeddings')).flatMap(
          ({ vector, context }) => [vector, context].flat() as number[],
        ),
      ),
    );
    assert.equal(got.length, expected.length);
    assert.ok(got.every((value, i) => Math.abs(value - expected[i]) < 1e-3));
  });

  it('says which cells changed, and every other keeps exactly its vector', async () => {
    const { cells }: Diff = await esle.json('diff');
    const sql = 'FROM embeddings JOIN counts USING (cell_id) ORDER BY cell_id';
    const [before, after] = await Promise.all(
      [first, edited].map((snapshot) => snapshot.query(sql)),
    );
    assert.ok(cells.length > 2 && cells.every((cell) => metresBetween(cell, TOWN_CENTRE) < 1500));
    assert.ok(cells.some(({ counts }) => counts['amenity=cafe']));
    after.forEach((row, i) => {
      const change = cells.find(({ cell_id }) => cell_id === row.cell_id);
      assert.equal(change?.counts.building ?? 0, Number(row.building) - Number(before[i].building));
      if (!change) assert.deepEqual(row.vector, before[i].vector);
    });
  });

  it('says which of the best sites moved', async () => {
    const ranking = async (ids: string[]) => {
      const places = doubles(ids.map(() => 0));
      const rank = integers(ids.map((_, i) => i + 1));
      const part = await putTable(first.store, 'sites', {
        rank,
        cell_id: texts(ids),
        lat: places,
        lon: places,
      });
      const tables = { ...first.manifest.tables, sites: [{ ...part, sha256: '' }] };
      return new Snapshot(first.store, { ...first.manifest, tables });
    };
    const { cells, sites } = await diffSnapshots(
      await ranking([...'abcde']),
      await ranking([...'adfec']),
      3,
    );
    assert.deepEqual(cells, []);
    assert.deepEqual(
      sites.map(({ cell_id, from, to }) => `${cell_id} ${from} ${to}`),
      ['d 4 2', 'f null 3', 'c 3 5', 'b 2 null'],
    );
  });

  it('refuses a map that is cut off, calls the webhook, and leaves the last snapshot current', async () => {
    const server = createServer().listen(0, '127.0.0.1');
    await once(server, 'listening');
    const called = once(server, 'request').then(([request, response]) =>
      json(request).finally(() => response.end()),
    );
    const webhook = `http://127.0.0.1:${(server.address() as AddressInfo).port}/alarm`;

    const { map: cut } = makeTown();
    cut.ways.length = 3000;
    writeFileSync(osm, cut.toPbf());
    await esle
      .fails(4, /lost \d+% of its features/, 'run', '--webhook', webhook)
      .finally(() => server.close());
    writeFileSync(osm, map.toPbf());
    const { event, region, text } = (await called) as Record<string, string>;
    assert.deepEqual([event, region], ['gated', 'town']);
    assert.match(text, /cut off/);
    assert.equal((await open()).manifest.id, edited.manifest.id);
  });

  it('never serves a damaged object, and rebuilds it', async () => {
    // A run never reads an unchanged shard, so only verify finds this one.
    const [{ shard }] = await edited.query(
      'SELECT key AS shard FROM shards ORDER BY features DESC',
    );
    writeFileSync(`${esle.store}/${shard}`, 'rotten');
    await esle.fails(5, new RegExp(`${shard} is damaged`), 'verify', '--set-aside');

    const { key } = edited.partsOf('counts')[0];
    writeFileSync(`${esle.store}/${key}`, 'rotten');
    await esle.fails(5, new RegExp(key), 'query', 'FROM counts');
    assert.deepEqual((await refresh()).manifest.tables, edited.manifest.tables);
    await esle.json('verify', '--snapshot', edited.manifest.id);
  });

  it('refuses a collapse in quality, and retrains after a drift', async () => {
    const { quality } = edited.manifest.vitals!;
    await rewriteVitals({ quality: quality! + 0.2 });
    await esle.fails(4, /Label quality .* fell/, 'run');

    await rewriteVitals({ firstQuality: quality! + 0.06 });
    const { manifest } = await refresh('--force');
    assert.notEqual(manifest.model!.id, first.manifest.model!.id);
    assert.match(manifest.notes.join(), /drifted by 0.060/);
    assert.equal(manifest.vitals!.firstQuality, manifest.vitals!.quality);
  });

  it('rolls back, and after gc has all that the next refresh needs and no more', async () => {
    const [retrained, , , oldest] = await esle.json('snapshots');
    assert.deepEqual([retrained.current, oldest.id], [true, first.manifest.id]);
    await esle.json('rollback', edited.manifest.id);

    const { snapshots, bytes } = await esle.json('gc', '--keep', '1', '--grace-days', '0');
    assert.ok(snapshots.length === 2 && bytes > 0);
    assert.ok(!existsSync(`${esle.store}/regions/town/snapshots/${oldest.id}`));
    await esle.fails(2, /no snapshot/, 'rollback', oldest.id);
    await esle.json('verify', '--snapshot', retrained.id);

    const steps = ['crawl', 'render', 'embed', 'context'];
    const kept = steps.map(receipts);
    assert.deepEqual((await refresh()).manifest.tables, edited.manifest.tables);
    assert.deepEqual(steps.map(receipts), kept);
  });

  it('names a model that cannot be rebuilt', async () => {
    writeFileSync(`${esle.store}/${first.manifest.model!.weights}`, 'rotten');
    editAround(map, TOWN_CENTRE, 2);
    writeFileSync(osm, map.toPbf());
    await esle.fails(5, /objects\/weights.* --retrain/, 'run');
  });
});
