import assert from 'node:assert/strict';
import { renameSync, writeFileSync } from 'node:fs';
import { currentManifest } from '../../core/store/manifest.js';
import { openStore } from '../../core/store/store.js';
import { Esle, until } from '../support/cli.js';
import { editAround } from '../support/edits.js';
import { makeTown, TOWN_CENTRE } from '../support/town.js';

describe('a schedule under esle up', function () {
  this.timeout(300_000);
  const esle = new Esle();
  const { map } = makeTown();
  const osm = `${esle.directory}/town.osm.pbf`;
  const current = async () => currentManifest(await openStore(esle.store), 'town');
  const schedule = (...args: string[]) => esle.json('schedule', ...args, '--name', 'town');
  const settings = ['--osm', osm, '--epochs', '1', '--bbox', '10.04,45.035,10.05,45.045'];
  let up: Awaited<ReturnType<Esle['serve']>>;

  before(async () => {
    writeFileSync(osm, map.toPbf());
    up = await esle.serve('up');
  });
  after(() => up.child.kill('SIGKILL'));

  it('fires by the clock, never overlaps, and reads the path again each time', async () => {
    await schedule('create', ...settings, '--cron', '* * * * * * *');
    const first = (await until(current, 'the first snapshot', 150))!;
    editAround(map, TOWN_CENTRE, 1);
    writeFileSync(`${osm}.new`, map.toPbf());
    renameSync(`${osm}.new`, osm);
    await until(
      async () => (await current())!.source.sha256 !== first.source.sha256,
      'a refresh',
      150,
    );
    await schedule('pause');

    const { paused, skipped, recent } = await schedule('describe');
    assert.ok(paused && skipped > 0);
    assert.equal(recent[0].state, 'COMPLETED');
    assert.equal((await current())!.model!.id, first.model!.id);
  });

  it('keeps its time zone, and can be replaced, triggered and deleted', async () => {
    const nightly = ['create', ...settings, '--cron', '30 2 1 1 *', '--timezone', 'asia/tokyo'];
    await esle.fails(2, /--replace/, 'schedule', ...nightly);
    await esle.fails(
      2,
      /refused the schedule/,
      'schedule',
      ...nightly,
      '--cron',
      '99 * * * *',
      '--replace',
    );
    await schedule(...nightly, '--replace');
    await schedule('resume');
    const [{ cron, next, paused }] = await schedule('list');
    assert.deepEqual([cron, next[0].slice(5, 16), paused], ['30 2 1 1 *', '12-31T17:30', false]);

    await until(
      async () => (await schedule('describe')).recent.at(-1).state !== 'RUNNING',
      'quiet',
    );
    const { id } = (await current())!;
    await schedule('trigger');
    await until(async () => (await current())!.id !== id, 'the triggered run');
    await schedule('delete');
    await esle.fails(2, /has no schedule/, 'schedule', 'pause', '--name', 'town');
  });

  it("serves its health and the region's age, and ends cleanly on SIGTERM", async () => {
    assert.equal((await fetch(`${up.monitor}/readyz`)).status, 200);
    const metrics = await (await fetch(`${up.monitor}/metrics`)).text();
    assert.match(metrics, /^esle_region_age_seconds\{region="town"\} [\d.]+$/m);
    assert.match(metrics, /^temporal_activity_execution_latency/m);
    up.child.kill('SIGTERM');
    assert.equal((await up.ended).code, 0);
  });
});
