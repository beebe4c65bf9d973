import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import { Esle, until } from '../support/cli.js';
import { BBOX, makeProvince, shardsOf } from '../support/province.js';
import { newFile, realData } from '../support/files.js';
import { FAULTS, mapOf, OverpassServer } from '../support/overpass.js';

const crawl = (url: string, ...flags: string[]) =>
  ['run', '--overpass', url, '--bbox', BBOX, '--until', 'crawl'].concat(flags);

describe('esle run --overpass', () => {
  it('counts a real extract as --osm does, with over 100 cells to a request', async function () {
    const file = realData(this, 'osm/liechtenstein-2021.osm.pbf');
    const server = new OverpassServer(mapOf(file));
    using overpass = await server.start();
    const esle = new Esle();
    const flags = ['--bbox', '9.5,47.1,9.56,47.22', '--until', 'render'];
    const [{ cells }] = await Promise.all([
      esle.json('run', '--overpass', overpass.url, '--name', 'crawled', ...flags),
      esle.json('run', '--osm', file, '--name', 'read', ...flags),
    ]);
    const [crawled, read] = await Promise.all(
      ['crawled', 'read'].map((name) => esle.query('FROM counts ORDER BY 1', '--name', name)),
    );
    assert.deepEqual(crawled, read);
    assert.ok(crawled.some(({ building }: { building: number }) => building > 100));
    assert.ok(cells / server.log.length > 100);
  });

  it('takes turns with another run, and keeps credentials out of the store', async () => {
    const server = new OverpassServer(makeProvince());
    server.intercept = () => sleep(50);
    using overpass = await server.start();
    const esle = new Esle({ ESLE_SECRET_PASSWORD: 'hunter2' });
    const url = overpass.origin.replace('//', '//me:${ESLE_SECRET_PASSWORD}@');
    const ports = ['--ports', 'osm:amenity=bicycle_rental'];
    await Promise.all(['a', 'b'].map((name) => esle.json(...crawl(url, '--name', name, ...ports))));

    assert.equal(server.mostAtOnce, 1);
    assert.equal(server.log.length, 2 * 9);
    assert.match(server.log[0].headers['user-agent']!, /^esle/);
    assert.equal(server.log[0].headers.authorization, `Basic ${btoa('me:hunter2')}`);
    assert.equal(spawnSync('grep', ['-r', 'hunter2', esle.store]).status, 1);
    assert.equal((await esle.query('FROM ports', '--name', 'a')).length, 1);
  });

  it('lists a block that keeps failing, publishes nothing, and retries it alone', async () => {
    const server = new OverpassServer(makeProvince());
    server.intercept = ({ east, north }) =>
      east < 10.1 && north < 45.1 ? FAULTS.noCapacity : undefined;
    using overpass = await server.start();
    const esle = new Esle();
    const command = crawl(overpass.url, '--request-attempts', '2');
    await esle.fails(4, /1 of 9 blocks failed.*\n.*block 9\.9.*HTTP 504/, ...command);
    const { state, done, failedBlocks } = await esle.json('status');
    assert.deepEqual([state, done, failedBlocks.length], ['FAILED', 8, 1]);
    await esle.fails(2, /no snapshot|holds no/, 'query', 'FROM shards');

    server.intercept = () => undefined;
    await esle.json('retry');
    assert.equal(server.log.length, 8 + 2 + 1);
  });

  it('pauses, resumes, and sleeps when the budget is spent', async () => {
    const server = new OverpassServer(makeProvince());
    const esle = new Esle();
    const statusWhen = (what: string) =>
      until(async () => {
        const status = await esle.json('status');
        return status[what] && status;
      }, what);
    let release = () => {};
    server.intercept = () => new Promise<void>((resolve) => (release = resolve));
    using overpass = await server.start();
    const { child, ended } = esle.start(...crawl(overpass.url, '--daily-requests', '4'));
    try {
      await until(() => server.log.length > 0, 'a request');
      await esle.json('pause');
      await statusWhen('isPaused');
      server.intercept = () => undefined;
      release();
      assert.equal((await statusWhen('done')).done, 1);
      assert.equal(server.log.length, 1);

      await esle.json('resume');
      const { waiting, done, unpolledQueues } = await statusWhen('waiting');
      assert.match(waiting.reason, /today's 4 requests/);
      assert.match(waiting.until, /T00:00:00/);
      assert.deepEqual([done, server.log.length, unpolledQueues], [4, 4, []]);
    } finally {
      child.kill('SIGINT');
      await ended;
    }
    await until(
      async () => {
        const { stdout } = await esle.start('status').ended;
        return stdout.includes('No worker polls the cpu or crawl queue');
      },
      'the workers to be missed',
      100,
    );
  });

  it('refreshes only the blocks where something was deleted, moved or retagged', async () => {
    const map = makeProvince();
    const server = new OverpassServer(map);
    using overpass = await server.start();
    const esle = new Esle();
    // One point in each of four blocks, which keeps the training short.
    const rows = ['a,45.1,10.1', 'b,45.1,10.3', 'c,45.3,10.1', 'd,45.3,10.3'];
    const points = newFile('points.csv', ['id,lat,lon', ...rows].join('\n'));
    const command = ['run', '--overpass', overpass.url, '--points', points, '--epochs', '1'];
    map.node([10.1, 45.1], { amenity: 'cafe' });
    const [deleted, moved, retagged] = [
      [10.3, 45.1],
      [10.1, 45.3],
      [10.3, 45.3],
    ].map(([lon, lat]) => {
      map.node([lon, lat], { amenity: 'cafe' });
      return map.nodes.at(-1)!;
    });
    server.load(map);
    await esle.json(...command);

    map.nodes = map.nodes.filter((node) => node !== deleted);
    moved.position = [10.12, 45.3];
    retagged.tags = { amenity: 'bank' };
    server.load(map);
    server.log.length = 0;
    await esle.json(...command);
    assert.deepEqual(
      server.log.map(({ sent }) => sent! > 0),
      [false, true, true, true],
    );
    assert.deepEqual(await esle.query('SELECT cell_id, amenity FROM pois ORDER BY 1'), [
      { cell_id: 'a', amenity: 'cafe' },
      { cell_id: 'd', amenity: 'bank' },
    ]);
  });

  it('detaches only where workers outlive the command', async () => {
    using overpass = await new OverpassServer(makeProvince()).start();
    const esle = new Esle();
    await esle.fails(2, /--detach needs workers/, ...crawl(overpass.url, '--detach'));
    const up = await esle.serve('up');
    try {
      assert.equal((await esle.json(...crawl(overpass.url, '--detach'))).isAttached, false);
      await until(async () => (await esle.json('status')).state === 'COMPLETED', 'the run');
    } finally {
      up.child.kill();
      await up.ended;
    }
  });

  it('does without areas and versions, and says so; but never without data', async () => {
    const map = makeProvince();
    const server = new OverpassServer(map, { hasAreas: false, hasVersions: false });
    using overpass = await server.start();
    const esle = new Esle();
    const { notes } = await esle.json(...crawl(overpass.url, '--concurrency', '3'));
    assert.match(notes.join(), /no areas.*no metadata/);
    assert.ok((await shardsOf(esle)).length > 0);
    const elsewhere = ['--name', 'elsewhere', '--bbox', '20.05,5.05,20.1,5.1'];
    await esle.fails(2, /has no map features/, ...crawl(overpass.url, ...elsewhere));
  });
});
