import assert from 'node:assert/strict';
import { rmSync } from 'node:fs';
import { type DevServer, holdDevServer } from '../../infra/dev-server.js';
import { Esle, until } from '../support/cli.js';
import { newDirectory, newFile } from '../support/files.js';
import { SeaweedFs } from '../support/seaweedfs.js';
import { makeTown } from '../support/town.js';

describe('a fleet with a worker for each queue', () => {
  const s3 = new SeaweedFs();
  const workers = new Map<string, Awaited<ReturnType<Esle['serve']>>>();
  const pbf = makeTown().map.toPbf();
  let temporal: DevServer;

  /** A machine of its own, as far as esle can tell: it shares only Temporal and S3. */
  const machine = () =>
    new Esle({
      ...s3.env,
      TEMPORAL_ADDRESS: temporal.address,
      ESLE_STORE: 's3://maps/store',
      ESLE_SCRATCH: newDirectory(),
    });
  const hire = async (queue: string) =>
    workers.set(queue, await machine().serve('worker', '--queues', queue));
  const isStored = async (folder: string) =>
    (await s3.client.listObjectsV2({ Bucket: 'maps', Prefix: `store/${folder}` })).Contents?.length;

  before(async () => {
    [temporal] = await Promise.all([holdDevServer(newDirectory()), s3.start()]);
    await hire('cpu');
  });
  after(async () => {
    for (const { child } of workers.values()) child.kill('SIGKILL');
    temporal[Symbol.dispose]();
    await s3.stop();
  });

  it('publishes a whole snapshot though a worker is killed, S3 restarts and gc runs', async function () {
    this.timeout(400_000);
    const caller = machine();
    const osm = newFile('town.osm.pbf', pbf);
    const run = caller.start('run', '--osm', osm, '--epochs', '8', '--json');
    await until(() => isStored('claims/jobs'), 'the run');
    // The crawl worker starts only now, so it can have the map from nowhere but the store.
    rmSync(osm);
    await hire('crawl');

    await until(() => isStored('steps/render'), 'rendering');
    workers.get('cpu')!.child.kill('SIGKILL');
    await s3.stop();
    await Promise.all([s3.start(), hire('cpu')]);

    // With no gpu worker yet, the run is sure to be in progress, and nothing names its objects.
    await s3.client.putObject({
      Bucket: 'maps',
      Key: 'store/regions/other/draft.json',
      Body: '{}',
    });
    const { files, waitingFor } = await caller.json('gc', '--grace-days', '0');
    assert.deepEqual([files, waitingFor.length], [0, 1]);
    await hire('gpu');

    const { code, stdout, stderr } = await run.ended;
    assert.equal(code, 0, stderr);
    const { cells } = JSON.parse(stdout);
    await caller.json('verify', '--name', 'town');
    assert.deepEqual(
      await caller.query(
        'SELECT count(*) AS cells FROM cells JOIN embeddings USING (cell_id)',
        '--name',
        'town',
      ),
      [{ cells }],
    );
  });

  it('refuses a rollback during a run, but not once it is cancelled', async () => {
    const caller = machine();
    workers.get('gpu')!.child.kill('SIGTERM');
    assert.equal((await workers.get('gpu')!.ended).code, 0);
    const [{ id }] = await caller.json('snapshots', '--name', 'town');
    const run = caller.start('run', '--osm', newFile('town.osm.pbf', pbf), '--retrain');
    await until(() => isStored('claims/jobs'), 'the run');

    await caller.fails(2, /in progress/, 'rollback', id, '--name', 'town');
    await caller.json('cancel');
    await run.ended;
    await caller.json('rollback', id, '--name', 'town');
  });

  it('will not schedule a file that its workers cannot read again', () =>
    machine().fails(
      2,
      /Give an https/,
      'schedule',
      'create',
      '--osm',
      'town.osm.pbf',
      '--cron',
      '@daily',
    ));
});
