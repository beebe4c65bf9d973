import assert from 'node:assert/strict';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import type { IncomingHttpHeaders } from 'node:http';
import fc from 'fast-check';
import { forecast } from '../../activities/crawling/forecast.js';
import { policyOf } from '../../core/endpoints.js';
import { areaHolds } from '../../core/map/area.js';
import { boxAround, holds, intersection, unwrapped } from '../../core/map/box.js';
import { cellsIn } from '../../core/map/grids.js';
import { rangeOver, tilesIn } from '../../core/map/tiles.js';
import { parseSettings } from '../../core/settings.js';
import { openStore } from '../../core/store/store.js';
import { download } from '../../datasets/download.js';
import { readOutline } from '../../datasets/outline.js';
import { slotWaitIn } from '../../datasets/overpass/fetch.js';
import { complaintIn, getElements, storeReply } from '../../datasets/overpass/reply.js';
import { newDirectory, newFile, realData } from '../support/files.js';
import { serve } from '../support/http.js';
import { OsmMap, rectangle } from '../support/osm.js';
import { cut } from '../support/scenes.js';

describe('an Overpass reply', () => {
  const block = { box: { west: 9.5, south: 47.13, east: 9.53, north: 47.15 }, splits: 0 };
  const read = (body: string | Buffer, store = newDirectory()) =>
    storeReply({ store, block, body: Buffer.from(body) });
  const recorded = (test: Mocha.Context, name: string) =>
    readFileSync(realData(test, `overpass/${name}`), 'utf8');

  it('is stored with every element that a real server sent', async function () {
    const [body, store] = [recorded(this, 'vaduz-out-geom.json'), newDirectory()];
    const reading = await read(body, store);
    assert.equal(reading.kind, 'stored');
    const [own, shared] = await Promise.all(
      [reading.reply.own, reading.reply.shared].map(async (key) =>
        getElements(await openStore(store), key),
      ),
    );
    assert.equal(own.length + shared.length, JSON.parse(body).elements.length);
    assert.ok(own.length > 0 && shared.length > 0);
  });

  it("gives a real server's complaints and waits", async function () {
    assert.equal((await read(recorded(this, 'empty.json'))).kind, 'stored');
    assert.equal((await read(recorded(this, 'remark_runtime_error.json'))).kind, 'complaint');
    assert.match(complaintIn(recorded(this, 'bad_request.html')), /^line 2: parse error.*found\.$/);
    assert.equal(slotWaitIn(recorded(this, 'status_two_slots_waiting.txt')), 11);
    assert.equal(slotWaitIn(recorded(this, 'status_one_slot_running.txt')), undefined);
  });

  it('is never stored when cut short anywhere, or when it lacks elements that it counts', async () => {
    const node = { type: 'node', id: 1, lat: 47.14, lon: 9.51, tags: { shop: 'yes' } };
    const reply = (elements: string) =>
      JSON.stringify({ elements: [{ type: 'summary', tags: { elements } }, node] });
    const store = newDirectory();
    for (let length = 0; length < reply('1').length; length++) {
      assert.equal((await read(reply('1').slice(0, length), store)).kind, 'truncated');
    }
    assert.equal((await read(reply('2'), store)).kind, 'truncated');
    assert.equal((await read(reply('900000'), store)).kind, 'crowded');
    await fc.assert(
      fc.asyncProperty(fc.oneof(fc.json(), fc.string()), async (body) => {
        assert.notEqual((await read(body, store)).kind, 'stored');
      }),
    );
    assert.deepEqual(readdirSync(store), []);
  });
});

describe('the rules for a server, from its URL alone', () => {
  it("hold a public Overpass host to one request at a time and to the day's budget", () => {
    const greedy = { concurrency: 8, dailyRequests: 1e6 };
    for (const host of [
      'overpass-api.de',
      'LZ4.Overpass-API.de.:443',
      'me:${ESLE_SECRET_X}@z.overpass-api.de',
    ]) {
      assert.deepEqual(policyOf(`https://${host}/api/interpreter`, greedy), {
        ...{ endpoint: 'overpass-api.de', concurrency: 1, restSeconds: 30 },
        budget: { requests: 10_000, bytes: 1e9 },
      });
    }
    assert.deepEqual(policyOf('https://overpass-api.de', {}, true).budget, {
      requests: 100,
      bytes: 1e7,
    });
    assert.equal(policyOf('https://my-overpass-api.de', greedy).concurrency, 8);
  });

  const paper = { osm: 'a.pbf', profile: 'paper' };
  const faults: [object, RegExp][] = [
    [
      { ...paper, tiles: 'https://a.tile.openstreetmap.org/{z}/{x}/{y}.png' },
      /policy forbids.*--profile paper/,
    ],
    [{ ...paper, tiles: 'https://example.org/{z}/{x}.png' }, /expected a template/],
    [{ osm: 'a.pbf', tiles: 'https://example.org/{z}/{x}/{y}.png' }, /needs --profile paper/],
    [
      { overpass: 'https://overpass-api.de', bbox: '9,47,10,48', concurrency: 2 },
      /one request at a time/,
    ],
    [{ overpass: 'https://example.org' }, /needs to know where/],
    [{ overpass: 'example.org', bbox: '9,47,10,48' }, /expected an http/],
    [{ overpass: 'https://example.org', osm: 'a.pbf' }, /not both/],
  ];
  for (const [options, cause] of faults) {
    it(`refuse ${JSON.stringify(options)}`, () =>
      assert.throws(() => parseSettings({ ...options }), cause));
  }
});

describe('a plan', () => {
  it('counts cells and requests, allows for a budget, and writes nothing', async () => {
    const store = `${newDirectory()}/store`;
    const options = {
      store,
      overpass: 'http://127.0.0.1:9',
      bbox: '139.25,35.25,139.75,35.5',
      grid: 'jis',
    };
    const plan = await forecast(parseSettings({ ...options, dailyRequests: 2 }));
    assert.deepEqual([plan.cells, plan.shards, plan.done, plan.requests], [80 * 60, 12 * 7, 0, 6]);
    assert.equal(plan.seconds, 2 * 86_400);
    assert.ok(!existsSync(store));
  });
});

describe('a download', () => {
  async function serveFile() {
    const file = { content: 'a'.repeat(500) + 'b'.repeat(500), etag: '"1"', cutAt: [] as number[] };
    const asked: IncomingHttpHeaders[] = [];
    const server = await serve(({ url, headers }, response) => {
      if (url === '/latest') return response.writeHead(302, { location: '/dated' }).end();
      asked.push(headers);
      const { content, etag } = file;
      if (headers['if-none-match'] === etag) return response.writeHead(304).end();
      const from = headers['if-range'] === etag ? parseInt(headers.range!.slice(6)) : 0;
      response.writeHead(from ? 206 : 200, {
        ...{ etag, 'content-length': content.length - from },
        ...(from && { 'content-range': `bytes ${from}-${content.length - 1}/${content.length}` }),
      });
      const cutAt = file.cutAt.shift();
      if (cutAt === undefined) return response.end(content.slice(from));
      onProgress = () => response.destroy();
      return cutAt > from ? response.write(content.slice(from, cutAt)) : response.destroy();
    });
    let onProgress = () => {};
    const folder = newDirectory();
    const get = async () => {
      const { signal } = new AbortController();
      const options = { folder, scratch: newDirectory(), signal, onProgress: () => onProgress() };
      return readFileSync((await download(`${server.origin}/latest`, options)).file, 'utf8');
    };
    return { ...server, file, asked, get };
  }

  it('carries on from its last byte, and is not repeated until the file changes', async () => {
    using server = await serveFile();
    const { file, asked, get } = server;
    file.cutAt = [300, 700];
    assert.equal(await get(), file.content);
    assert.deepEqual(
      asked.map(({ range }) => range),
      [undefined, 'bytes=300-', 'bytes=700-'],
    );
    assert.equal(await get(), file.content);
    assert.equal(asked[3]['if-none-match'], '"1"');
    Object.assign(file, { content: 'new', etag: '"2"' });
    assert.equal(await get(), 'new');
  });

  it('never joins the halves of two versions', async () => {
    using server = await serveFile();
    server.file.cutAt = [300, 0];
    await assert.rejects(server.get());
    Object.assign(server.file, { content: 'c'.repeat(1000), etag: '"2"' });
    assert.equal(await server.get(), 'c'.repeat(1000));
  });
});

describe('an area across the antimeridian', () => {
  const box = unwrapped({ west: 179.96, south: -16.84, east: -179.96, north: -16.81 });

  it('meets another box exactly where both hold a point', () => {
    const boxes = fc
      .tuple(fc.integer({ min: -180, max: 179 }), fc.integer({ min: 1, max: 170 }))
      .map(([west, width]) => ({ west, south: 0, east: west + width, north: 1 }));
    fc.assert(
      fc.property(boxes, boxes, fc.integer({ min: -180, max: 179 }), (a, b, lon) => {
        const [point, both] = [{ lat: 0.5, lon: lon + 0.5 }, intersection(a, b)];
        return (holds(a, point) && holds(b, point)) === (!!both && holds(both, point));
      }),
    );
    assert.equal(
      boxAround([
        { lat: 0, lon: 179 },
        { lat: 1, lon: -178 },
      ]).east,
      182,
    );
  });

  it('has each cell once, as densely on the line as beside it', () => {
    const counts = tilesIn(rangeOver({ ...box, west: 179.91, east: 180.09 })).map((tile) =>
      cellsIn(tile, 'h3:9'),
    );
    assert.equal(new Set(counts.flat().map(({ id }) => id)).size, counts.flat().length);
    assert.equal(counts.length, 4);
    for (const { length } of counts) assert.ok(Math.abs(length / counts[0].length - 1) < 0.05);
  });

  it('is read from an outline, cut at the line or not', async () => {
    const whole = [[rectangle(179, -17, -179, -16)]];
    const halves = [[rectangle(179, -17, 180, -16)], [rectangle(-180, -17, -179, -16)]];
    for (const coordinates of [whole, halves]) {
      const area = await readOutline(
        newFile('a.geojson', JSON.stringify({ type: 'MultiPolygon', coordinates })),
      );
      const inside = [178, 179.5, -179.5, -178, 0].map((lon) =>
        areaHolds(area, { lat: -16.5, lon }),
      );
      assert.deepEqual(inside, [false, true, true, false, false]);
    }
  });

  it('lets a window see both sides', async () => {
    const map = new OsmMap({ ...box, east: -179.96 });
    map.way(rectangle(179.999, -16.821, 179.9995, -16.82), { building: 'yes' });
    map.node([-179.999, -16.82], { natural: 'peak' });
    const { look } = await cut(map.toPbf(), box);
    for (const lon of [179.9995, -179.9995]) {
      assert.deepEqual(look({ lat: -16.82, lon }).counted, { building: 1, peak: 1 });
    }
    assert.deepEqual(look({ lat: -16.82, lon: -179.99 }).counted, {});
  });
});
