import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync, statSync } from 'node:fs';
import { Snapshot } from '../../core/store/snapshot.js';
import { Esle, until } from '../support/cli.js';
import { newFile } from '../support/files.js';
import { makeTown } from '../support/town.js';

describe('a run that is interrupted', () => {
  const osm = newFile('town.osm.pbf', makeTown().map.toPbf());
  const filesIn = (esle: Esle, folder: string) => {
    const directory = `${esle.store}/${folder}`;
    return existsSync(directory)
      ? readdirSync(directory).map((name) => `${directory}/${name}`)
      : [];
  };
  const writtenAt = (files: string[]) => files.map((file) => statSync(file).mtimeMs);

  it('carries on after kill -9 at each stage, and ends as a clean run does', async function () {
    this.timeout(300_000);
    const command = ['run', '--osm', osm, '--epochs', '40'];
    const esle = new Esle();
    const finished: string[] = [];
    const times: number[] = [];
    for (const sign of [
      'objects/shard',
      'steps/render',
      'checkpoints',
      'steps/embed',
      'steps/context',
    ]) {
      const { child, ended } = esle.start(...command);
      await until(() => filesIn(esle, sign).length > 0, sign);
      child.kill('SIGKILL');
      if (sign === 'checkpoints') execFileSync('pkill', ['-9', '-f', `${esle.store}/.temporal`]);
      await ended;
      assert.ok(!existsSync(`${esle.store}/regions`));
      if (!sign.startsWith('steps')) continue;
      finished.push(...filesIn(esle, sign));
      times.push(...writtenAt(filesIn(esle, sign)));
    }

    const { code, stderr } = await esle.start(...command).ended;
    assert.equal(code, 0, stderr);
    assert.match(stderr, /Carrying on with the run/);
    assert.deepEqual(writtenAt(finished), times);

    const clean = new Esle();
    await clean.json(...command);
    const [resumed, expected] = await Promise.all(
      [esle, clean].map(({ store }) => Snapshot.open({ store })),
    );
    assert.deepEqual(resumed.manifest.cells, expected.manifest.cells);
    assert.deepEqual(resumed.manifest.tables.counts, expected.manifest.tables.counts);
    resumed.manifest.model!.losses.forEach((loss, epoch) => {
      assert.ok(Math.abs(loss / expected.manifest.model!.losses[epoch] - 1) < 0.05);
    });
  });

  it('says how to resume after Ctrl-C, refuses other settings, and can be cancelled', async () => {
    const esle = new Esle();
    const { child, ended } = esle.start('run', '--osm', osm, '--epochs', '900');
    await until(() => filesIn(esle, 'steps/render').length > 0, 'rendering');
    await until(async () => (await esle.json('status')).unit === 'steps', 'training');
    child.kill('SIGINT');
    const { code, stderr } = await ended;
    assert.equal(code, 130);
    assert.match(stderr, /Run the same command to carry on/);

    await esle.fails(2, /in progress with another --epochs/, 'run', '--osm', osm, '--epochs', '1');
    await esle.json('cancel');
    assert.ok((await esle.json('run', '--osm', osm, '--epochs', '1')).snapshot);
  });

  it('goes on when another command on the same store exits', async () => {
    const esle = new Esle();
    const quick = esle.json('run', '--osm', osm, '--name', 'quick', '--until', 'render');
    const slow = esle.json('run', '--osm', osm, '--name', 'slow', '--epochs', '10');
    assert.equal((await quick).cells, (await slow).cells);
  });
});
