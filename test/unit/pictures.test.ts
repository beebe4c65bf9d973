import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { createCanvas, loadImage } from '@napi-rs/canvas';
import { range } from '../../core/collections.js';
import { sampleWindows } from '../../core/learn/sample.js';
import { type LatLon, windowAround } from '../../core/map/box.js';
import { Painter } from '../../core/map/painter.js';
import { isUniform, packPicture, PICTURE_SIZE, unpackPicture } from '../../core/map/picture.js';
import { renderCells } from '../../core/map/render.js';
import { sheetAsSvg } from '../../core/map/sheet.js';
import { tileOf } from '../../core/map/tiles.js';
import { mean, spearman } from '../../core/metrics.js';
import { labelDifferences } from '../../core/semantics/differences.js';
import { LABELS } from '../../core/map/labels.js';
import { realData } from '../support/files.js';
import { OsmMap, rectangle } from '../support/osm.js';
import { cut } from '../support/scenes.js';

const BOX = { west: 10, south: 45, east: 10.05, north: 45.05 };
const CENTRE = { lon: 10.01, lat: 45.01 };

async function paint(map: OsmMap) {
  const { sceneAt } = await cut(map.toPbf(), BOX);
  return new Painter(sceneAt(CENTRE)).draw(CENTRE);
}

function colourAt(picture: Uint8Array, row: number, column: number) {
  const start = 3 * (row * PICTURE_SIZE + column);
  return `#${Buffer.from(unpackPicture(picture).subarray(start, start + 3)).toString('hex')}`;
}

describe('a picture', () => {
  function village() {
    const map = new OsmMap(BOX);
    map.way(
      [
        [10.0, 45.01],
        [10.02, 45.01],
      ],
      { highway: 'motorway' },
    );
    map.way(rectangle(10.0, 45.005, 10.01, 45.02), { leisure: 'park' });
    map.way(rectangle(10.011, 45.011, 10.02, 45.02), { natural: 'water' });
    return map;
  }

  it('has the standard colours, north up, with roads over the ground', async () => {
    const picture = await paint(village());
    const pixels = [
      [20, 20],
      [20, 200],
      [200, 200],
      [112, 20],
    ];
    assert.deepEqual(
      pixels.map(([row, column]) => colourAt(picture, row, column)),
      ['#c8facc', '#aad3df', '#f2efe9', '#e892a2'],
    );
    assert.equal(isUniform(picture), false);
  });

  it('never shows a bike-share port', async () => {
    const map = village();
    map.node([10.012, 45.009], { amenity: 'bicycle_rental' });
    map.way(rectangle(10.011, 45.008, 10.012, 45.009), {
      amenity: 'bicycle_rental',
      building: 'roof',
    });
    assert.deepEqual(await paint(map), await paint(village()));
  });

  it("keeps a caption's markup as text", async () => {
    const svg = sheetAsSvg([[{ picture: await paint(village()), caption: '<script>&' }]]);
    assert.match(svg, />&lt;script&gt;&amp;</);
  });

  it('resembles the real tiles of the same ground, and not those 100 m away', async function () {
    const box = { west: 2.33, south: 48.84, east: 2.37, north: 48.87 };
    const { sceneAt } = await cut(
      readFileSync(realData(this, 'tiles/paris-centre-2021-rebuilt.osm.pbf')),
      box,
    );
    const tileX = (lon: number) => 2 ** 16 * (lon / 360 + 0.5);
    const tileY = (lat: number) =>
      2 ** 15 * (1 - Math.asinh(Math.tan((lat * Math.PI) / 180)) / Math.PI);
    const tiles = createCanvas(6 * 256, 6 * 256);
    for (const i of range(36)) {
      const [x, y] = [i % 6, Math.floor(i / 6)];
      const tile = await loadImage(realData(this, `tiles/16/${33193 + x}/${22543 + y}.png`));
      tiles.getContext('2d').drawImage(tile, 256 * x, 256 * y);
    }
    const real = (centre: LatLon) => {
      const { west, south, east, north } = windowAround(centre);
      const [left, right] = [west, east].map((lon) => 256 * (tileX(lon) - 33193));
      const [top, bottom] = [north, south].map((lat) => 256 * (tileY(lat) - 22543));
      const context = createCanvas(PICTURE_SIZE, PICTURE_SIZE).getContext('2d');
      context.drawImage(
        tiles,
        left,
        top,
        right - left,
        bottom - top,
        0,
        0,
        PICTURE_SIZE,
        PICTURE_SIZE,
      );
      return [
        ...unpackPicture(packPicture(context.getImageData(0, 0, PICTURE_SIZE, PICTURE_SIZE).data)),
      ];
    };

    for (const centre of [
      { lon: 2.344, lat: 48.856 },
      { lon: 2.356, lat: 48.852 },
      { lon: 2.348, lat: 48.861 },
    ]) {
      const ours = [...unpackPicture(new Painter(sceneAt(centre)).draw(centre))];
      const [same, shifted] = [real(centre), real({ ...centre, lat: centre.lat - 0.001 })];
      const error = mean(ours.map((byte, i) => Math.abs(byte - same[i])));
      // Within a tenth of the range: the real tiles also carry names and icons.
      assert.ok(error < 25, `${error}`);
      assert.ok(spearman(ours, same) > spearman(ours, shifted) + 0.3);
    }
  });
});

describe("the paper profile's sample", () => {
  const recipe = { profile: 'paper', dimensions: 8, seed: 0 } as const;

  async function halfForest() {
    const map = new OsmMap(BOX);
    map.way(rectangle(10, 45, 10.05, 45.01), { landuse: 'forest' });
    map.way(
      [
        [10.0, 45.02],
        [10.05, 45.02],
      ],
      { highway: 'primary' },
    );
    const { sceneAt, shards, store } = await cut(map.toPbf(), BOX);
    const cells = range(100).map((i) => ({
      id: `${i}`,
      lon: 10.005 + i / 10_000,
      lat: i % 2 ? 45.005 : 45.02,
    }));
    const { tile, key } = shards.find(({ tile }) => tile === tileOf(CENTRE))!;
    const rendering = await renderCells(store, sceneAt(CENTRE), cells);
    const pieces = [{ tile, shard: key, roles: [], expected: 100, ...rendering }];
    return async (share?: number) =>
      (await sampleWindows(store, pieces, { ...recipe, share })).examples;
  }

  it('drops all but a few windows of one colour', async () => {
    const examples = await (await halfForest())();
    assert.deepEqual(
      [examples.length, examples.filter(({ image }) => isUniform(image)).length],
      [51, 1],
    );
  });

  it('nests a smaller share in a larger one', async () => {
    const sample = await halfForest();
    const [few, many] = [await sample(0.2), await sample(0.6)].map((examples) =>
      examples.map(({ lon }) => lon),
    );
    assert.deepEqual([few.length, many.length], [11, 31]);
    assert.ok(few.every((lon) => many.includes(lon)));
  });
});

describe('label feature vectors', () => {
  const window = (value: number, ...names: string[]) => ({
    vector: Float32Array.of(value),
    labels: LABELS.map(({ name }) => +names.includes(name)),
  });

  it('pair windows that differ in one label, each at most once, with "less" as absence', () => {
    const found = labelDifferences([
      window(1, 'building_less', 'road_less'),
      window(10, 'building_less', 'road_less', 'park'),
      window(10, 'building_less', 'road_less', 'park'),
      window(100, 'building_more', 'road_less', 'park'),
      window(1000, 'building_some', 'road_more'),
    ]);
    assert.deepEqual(found, [
      { label: 'building_more', interference: 1, vector: Float32Array.of(90) },
      { label: 'park', interference: 0, vector: Float32Array.of(9) },
    ]);
  });
});
