import assert from 'node:assert/strict';
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { loadImage } from '@napi-rs/canvas';
import { metresBetween } from '../../core/map/box.js';
import type { StudyRecord } from '../../core/studies/record.js';
import { EmbeddingIndex, Snapshot } from '../../dist/api.js';
import { Esle } from '../support/cli.js';
import { newFile } from '../support/files.js';
import { safetensors } from '../support/safetensors.js';
import { makeTown, TOWN_CENTRE } from '../support/town.js';

describe('studies of a town', function () {
  this.timeout(600_000);
  const esle = new Esle();
  const { map, stations } = makeTown();
  const osm = newFile('town.osm.pbf', map.toPbf());
  const ports = stations.map(([lon, lat], i) => ({
    lon,
    lat,
    opened: `2020-0${1 + (i % 3)}-15`,
    flow: 5000 / (100 + metresBetween({ lon, lat }, TOWN_CENTRE)),
    id: i,
  }));
  const csv = [
    'id,lat,lon,opened,flow_per_hour',
    ...ports.map(({ id, lat, lon, opened, flow }) => [id, lat, lon, opened, flow]),
  ].join('\n');
  const brief = ['--windows', '64', '--epochs', '2', '--sample', '300'];
  const study = (...args: string[]): Promise<StudyRecord> =>
    esle.json('study', ...args, '--repeats', '3');
  const find = ({ metrics }: StudyRecord, method: string, metric: string) =>
    metrics.find((row) => row.method === method && row.metric === metric)!;
  const plot = ({ plots }: StudyRecord, name: string) =>
    readFileSync(`${esle.store}/${plots[name]}`, 'utf8');
  let model: string;

  before(async () => {
    ({ model } = await esle.json(
      'run',
      '--osm',
      osm,
      '--ports',
      newFile('ports.csv', csv),
      '--epochs',
      '10',
      '--until',
      'embed',
    ));
  });

  it("sets encoders against the statistical baseline, with the region's own model among them", async () => {
    const record = await study('encoders', '--only', 'compact');
    assert.deepEqual(
      record.trials.map((trial) => trial.model.id),
      [model],
    );
    assert.ok(find(record, 'compact', 'f1').value > find(record, 'statistical', 'f1').value + 0.2);
    assert.equal(find(record, 'statistical', 'mcc').value, 0);
    assert.equal(find(record, 'statistical', 'f1').paper, 0.2436);
    assert.deepEqual(JSON.parse(readFileSync(`${esle.store}/${record.key}`, 'utf8')), record);
  });

  it('turns the pictures of the paper profile, for one model', async () => {
    const { trials } = await study(
      'rotation',
      '--profile',
      'paper',
      '--encoder',
      'cnn',
      '--windows',
      '16',
      '--epochs',
      '1',
    );
    assert.equal(trials[0].model.id, trials[1].model.id);
    assert.equal(trials[0].model.recipe.dimensions, 512);
    assert.notEqual(trials[0].pieces, trials[1].pieces);
  });

  it('trains on shares of the data, and prints a table', async () => {
    const { stdout } = await esle.start('study', 'data-fraction', '--only', '21%,90%', ...brief)
      .ended;
    assert.match(stdout, /^21% +\d\.\d{3} \(0\.902\)/m);
    assert.match(stdout, /^21% .* fast +1[56] +2 /m);
  });

  it('tells ports from distant cells by each input and objective', async () => {
    const inputs = await study('dimensions', '--only', '8-d', ...brief);
    for (const method of ['pois', 'labels', 'metadata', 'combined', '8-d'])
      assert.ok(find(inputs, method, 'roc_auc').value > 0.8, method);
    const objectives = await study('objectives', '--only', 'tile2vec', ...brief);
    assert.ok(find(objectives, 'tile2vec', 'epoch_cpu_seconds').value > 0);
  });

  it('plots the label feature vectors', async () => {
    const record = await study('semantics');
    assert.ok(find(record, 'all', 'calinski_harabasz').value > 3);
    assert.match(plot(record, 'umap-all'), /^<svg.*<circle.*● park/s);
  });

  it('backtests month by month', async () => {
    const record = await study('backtest', '--out', 'plots');
    assert.equal(
      find(record, '2020-02', 'ports').value,
      ports.filter(({ opened }) => opened < '2020-03').length,
    );
    assert.equal(find(record, '2020-03', 'ports'), undefined);
    assert.ok(find(record, '2020-02', 'future_score').value > 0.7);
    assert.equal(
      readFileSync(`${esle.directory}/plots/backtest-months.svg`, 'utf8'),
      plot(record, 'months'),
    );
  });

  it('agrees on sites away from the ports, and profiles them with the same models', async () => {
    const record = await study('consensus', '--distance', '600', ...brief);
    const sites = record.metrics.filter(({ metric }) => metric === 'lat');
    assert.ok(sites.length > 0);
    assert.equal(plot(record, 'sites').match(/<image/g)?.length, sites.length);
    for (const { method, value: lat } of sites) {
      const site = { lat, lon: find(record, method, 'lon').value };
      assert.ok(ports.every((port) => metresBetween(port, site) >= 599));
    }

    const receipts = () =>
      readdirSync(`${esle.store}/steps/train`).map(
        (name) => statSync(`${esle.store}/steps/train/${name}`).mtimeMs,
      );
    const before = receipts();
    const profile = await study('poi-profile', '--distance', '600', ...brief);
    assert.deepEqual(receipts(), before);
    assert.ok(find(profile, 'cosine', 'value').value > 0.9);
    assert.ok(find(profile, 'cafe', 'ports').value > 0);
  });

  it('tells busy ports from quiet ones', async () => {
    const record = await study('flow');
    assert.match(record.notes.join(), /the median/);
    assert.equal(find(record, 'statistical', 'roc_auc').value, 0.5);
    assert.ok(find(record, 'combined', 'roc_auc').value > 0.7);
  });

  it('says why a study cannot run', async () => {
    await esle.fails(2, /--epochs: expected a number/, 'study', 'flow', '--epochs', 'many');
    await esle.fails(
      2,
      /Only 0 cells lie at least 50000 m/,
      'study',
      'backtest',
      '--distance',
      '50000',
    );
    const weights = newFile(
      'resnet.safetensors',
      safetensors([{ name: 'bn1.bias', shape: [1], values: Float32Array.of(0) }]),
    );
    await esle.fails(
      2,
      /lacks conv1.weight/,
      'study',
      'rotation',
      '--profile',
      'paper',
      '--windows',
      '16',
      '--weights',
      weights,
    );
  });

  describe('similar', () => {
    const idsOf = (rows: { cell_id: string }[]) => rows.map(({ cell_id }) => cell_id);

    it('adds and subtracts places as SQL does, and draws them', async () => {
      const [a, b, c] = idsOf(
        await esle.query(
          'SELECT cell_id FROM counts WHERE building > 5 ORDER BY hash(cell_id) LIMIT 3',
        ),
      );
      const found = await esle.json(
        'similar',
        a,
        '--plus',
        b,
        '--minus',
        c,
        '--count',
        '5',
        '--picture',
        'like.png',
      );
      const expected = await esle.query(
        `SELECT e.cell_id FROM embeddings a, embeddings b, embeddings c, embeddings e
         WHERE a.cell_id = '${a}' AND b.cell_id = '${b}' AND c.cell_id = '${c}' AND e.cell_id NOT IN ('${a}', '${b}', '${c}')
         ORDER BY list_cosine_similarity(e.vector::DOUBLE[], [a.vector[d] + b.vector[d] - c.vector[d] FOR d IN range(1, 65)]::DOUBLE[]) DESC LIMIT 5`,
      );
      assert.deepEqual(idsOf(found), idsOf(expected));
      assert.ok((await loadImage(`${esle.directory}/like.png`)).height > 2 * 224);
      await esle.fails(2, /cancel out/, 'similar', a, '--minus', a);
    });

    it('gives the same answer from an index in memory', async () => {
      const [place] = idsOf(
        await esle.query('FROM counts ORDER BY building DESC, cell_id LIMIT 1'),
      );
      const index = await EmbeddingIndex.load(await Snapshot.open({ store: esle.store }));
      const [itself, ...others] = index.nearest(index.vectorOf(place), 11);
      assert.equal(itself.cell_id, place);
      assert.deepEqual(others, await esle.json('similar', place));
      assert.throws(() => index.nearest([1, 2]), { name: 'InputError' });
    });

    it('finds places like here, with more park', async () => {
      const parks = new Set(idsOf(await esle.query('SELECT cell_id FROM labels WHERE park = 1')));
      const [place] = idsOf(
        await esle.query(
          'SELECT cell_id FROM counts WHERE park = 0 ORDER BY building DESC, cell_id LIMIT 1',
        ),
      );
      const withPark = async (...flags: string[]) =>
        idsOf(await esle.json('similar', place, ...flags)).filter((id) => parks.has(id)).length;
      assert.ok((await withPark('--more', 'Park')) > (await withPark()) + 2);
      await esle.fails(2, /no class "parc".* park,/, 'similar', place, '--more', 'parc');
    });
  });
});
