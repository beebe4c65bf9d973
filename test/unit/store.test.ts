import assert from 'node:assert/strict';
import { range } from '../../core/collections.js';
import {
  dates,
  doubles,
  fixedLists,
  flags,
  integers,
  tableOf,
  texts,
} from '../../core/store/arrow.js';
import { Database } from '../../core/store/database.js';
import { DirectoryStore } from '../../core/store/directory.js';
import { getObject, putObject } from '../../core/store/objects.js';
import { S3Store } from '../../core/store/s3.js';
import { once } from '../../core/store/steps.js';
import type { Store } from '../../core/store/store.js';
import { newDirectory, newFile } from '../support/files.js';
import { SeaweedFs } from '../support/seaweedfs.js';

const bytes = (text: string) => Buffer.from(text);

function behavesAsAStore(open: () => Store) {
  it('returns, lists and forgets what was put', async () => {
    const store = open();
    for (const key of ['a/b/one', 'a/two', 'ab/three']) await store.put(key, bytes(key));
    await store.delete('a/two');
    await store.delete('a/never');
    assert.equal(Buffer.from((await store.get('a/b/one'))!).toString(), 'a/b/one');
    assert.deepEqual(
      [await store.get('a/two'), await store.has('a/two'), await store.has('ab/three')],
      [undefined, false, true],
    );
    const listed = [];
    for await (const { key, bytes } of store.list('a')) listed.push([key, bytes]);
    assert.deepEqual(listed, [['a/b/one', 7]]);
    assert.deepEqual([await store.folders('a'), await store.folders('none')], [['b'], []]);
  });

  it('takes a file that is too large to send from memory', async () => {
    const content = Buffer.alloc(9 << 20, 'map');
    const store = open();
    await store.putFile('uploads/a b#1.pbf', newFile('map.pbf', content));
    assert.ok(content.equals((await store.get('uploads/a b#1.pbf'))!));
  });

  it('names an object that no longer matches its checksum', async () => {
    const store = open();
    const key = await putObject(store, 'test', 'txt', bytes('sound'));
    await store.put(key, bytes('rotten'));
    await assert.rejects(getObject(store, key), {
      name: 'CorruptionError',
      message: new RegExp(key),
    });
  });

  it('does a step once, and again if its inputs change or its object is lost', async () => {
    const store = open();
    let performed = 0;
    const step = (input: string) =>
      once(store, 'render', input, async () => ({
        key: await putObject(store, 'test', 'txt', bytes(`${input}${++performed}`)),
      }));
    const { key } = await step('a');
    assert.deepEqual([await step('a'), performed], [{ key }, 1]);
    await step('b');
    await store.delete(key);
    await step('a');
    assert.equal(performed, 3);
  });
}

describe('a directory store', () => behavesAsAStore(() => new DirectoryStore(newDirectory())));

describe('an S3 store', () => {
  const server = new SeaweedFs();
  before(async () => Object.assign(process.env, (await server.start()).env));
  after(async () => {
    for (const name of Object.keys(server.env)) delete process.env[name];
    await server.stop();
  });

  behavesAsAStore(() => new S3Store('s3://maps/some/prefix'));

  it('does not retry wrong credentials', async () => {
    process.env.AWS_SECRET_ACCESS_KEY = 'wrong';
    await assert.rejects(new S3Store('s3://maps').put('key', bytes('')), {
      name: 'InputError',
      message: /signature/i,
    });
  });
});

describe('Database', () => {
  it('loads every type of column, across chunks', async () => {
    const rows = range(5000);
    const table = tableOf({
      id: texts(rows.map(String)),
      whole: integers(rows),
      half: doubles(rows.map((i) => (i === 3 ? undefined : i / 2))),
      even: flags(rows.map((i) => i % 2 === 0)),
      day: dates(rows.map((i) => new Date(i * 86_400_000))),
      pair: fixedLists({ values: Float32Array.from(range(10_000)), width: 2 }),
    });
    using database = await Database.open();
    await database.load('t', [table]);
    assert.deepEqual(await database.rows('FROM t WHERE whole IN (3, 4100)'), [
      { id: '3', whole: 3, half: null, even: false, day: '1970-01-04', pair: [6, 7] },
      { id: '4100', whole: 4100, half: 2050, even: true, day: '1981-03-24', pair: [8200, 8201] },
    ]);
  });
});
