import assert from 'node:assert/strict';
import { utimesSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { claimForJob, claimForMaintenance, releaseJob } from '../../core/store/claims.js';
import { DirectoryStore } from '../../core/store/directory.js';
import { collectGarbage, type Retention } from '../../core/store/garbage.js';
import { listSnapshots, manifestKey } from '../../core/store/manifest.js';
import { putJsonObject, putObject, writeRecord } from '../../core/store/objects.js';
import { once } from '../../core/store/steps.js';
import { entriesIn } from '../../core/store/store.js';
import { newDirectory } from '../support/files.js';

const JOB = { region: 'town', workflowId: 'run', runId: 'one', startedAt: '2024-01-01T00:00:00Z' };
const running = async () => false;
const ended = async () => true;

describe('gc', () => {
  let store: DirectoryStore;
  beforeEach(() => (store = new DirectoryStore(newDirectory())));

  const put = (text: string) => putObject(store, 'test', 'txt', Buffer.from(text));
  const present = (...keys: string[]) => Promise.all(keys.map((key) => store.has(key)));
  const age = (key: string) => utimesSync(`${store.location}/${key}`, 1e9, 1e9);
  const publish = async (id: string, content: object, region = 'town') => {
    await writeRecord(store, manifestKey(region, id), content);
    await writeRecord(store, `regions/${region}/current.json`, { snapshot: id });
  };
  const collect = async (
    retention: Partial<Retention> = {},
    hasEnded = running,
    dryRun = false,
  ) => {
    await using maintenance = await claimForMaintenance(store, hasEnded);
    return await collectGarbage(
      store,
      maintenance,
      { keep: 1, graceDays: 7, ...retention },
      { dryRun },
    );
  };

  it('keeps what any record of any region leads to, however far', async () => {
    const [dropped, shared, deep] = await Promise.all(['dropped', 'shared', 'deep'].map(put));
    await publish('1', { dropped, shared, deep });
    await publish('2', { shared });
    const list = await putJsonObject(store, 'list', [await putJsonObject(store, 'list', [deep])]);
    await writeRecord(store, 'regions/other/next-poi/model.json', { list });

    const planned = await collect({}, running, true);
    assert.ok(await store.has(dropped));
    assert.deepEqual(await collect(), planned);
    assert.deepEqual(await present(dropped, shared, deep, list), [false, true, true, true]);
  });

  it('keeps the newest, the current and the young snapshots', async () => {
    for (const id of ['4', '3', '2', '0', '1']) await publish(id, {});
    for (const id of ['0', '1', '2', '4']) age(manifestKey('town', id));
    await collect({ keepDays: 30, region: 'other' });
    assert.equal((await listSnapshots(store, 'town')).length, 5);
    await collect({ keepDays: 30 });
    assert.deepEqual(await listSnapshots(store, 'town'), ['1', '3', '4']);
  });

  it("gives a failed run's work its grace, and leaves files that are not its own", async () => {
    const [young, old] = await Promise.all(['young', 'old'].map(put));
    const foreign = ['checkpoints/best.pt', 'objects/notes.txt'];
    for (const key of foreign) await store.put(key, Buffer.from('mine'));
    [old, ...foreign].forEach(age);
    await collect();
    assert.deepEqual(await present(young, old, ...foreign), [true, false, true, true]);
  });

  it('leaves no receipt that leads to a removed object', async () => {
    const leaf = await put('leaf');
    await once(store, 'render', 1, async () => ({
      list: await putJsonObject(store, 'list', [leaf]),
    }));
    age(leaf);
    await collect();
    assert.deepEqual(await entriesIn(store, 'steps'), []);
  });

  it('removes nothing when it cannot tell what a snapshot needs', async () => {
    const leaf = await put('leaf');
    const list = await putJsonObject(store, 'list', [leaf]);
    await publish('1', { list });
    await store.put(list, Buffer.from('rotten'));
    await assert.rejects(collect({ graceDays: 0 }), { name: 'CorruptionError' });
    assert.ok(await store.has(leaf));
  });

  it('spares objects and a half-published snapshot until the job has ended', async () => {
    const keys = [await put('in use'), 'regions/town/snapshots/9/parquet/cells/part-00000.parquet'];
    await store.put(keys[1], Buffer.from('half'));
    age(keys[0]);
    await claimForJob(store, JOB);
    await collect();
    assert.deepEqual(await present(...keys), [true, true]);
    await collect({}, ended);
    assert.deepEqual(await present(...keys), [false, false]);
  });

  it('never overlaps a job that it did not see, nor other maintenance', async () => {
    let sweeping = 0;
    const job = async (runId: string) => {
      await claimForJob(store, { ...JOB, runId });
      await sleep(10);
      assert.equal(sweeping, 0);
      await releaseJob(store, { ...JOB, runId });
    };
    const sweep = async () => {
      await using maintenance = await claimForMaintenance(store, running);
      if (maintenance.jobs.length > 0) return;
      assert.equal(++sweeping, 1);
      await sleep(200);
      sweeping--;
    };
    const first = sweep();
    while (sweeping === 0) await sleep(1);
    await Promise.all([first, job('a'), sweep(), job('b'), sweep()]);
  });

  it('does not wait for maintenance that has died', async () => {
    await writeRecord(store, 'claims/maintenance/dead.json', {});
    age('claims/maintenance/dead.json');
    await claimForJob(store, JOB, AbortSignal.abort());
  });
});
