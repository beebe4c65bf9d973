import assert from 'node:assert/strict';
import fc from 'fast-check';
import { range, sum } from '../../core/collections.js';
import { Canvas } from '../../core/map/canvas.js';
import {
  encloses,
  type Geometry,
  isRing,
  reversed,
  ringAround,
  signedArea,
  touches,
  trimmed,
} from '../../core/map/geometry.js';
import { LAYERS, ORIENTATIONS, RASTER_SIZE } from '../../core/map/raster.js';
import { assembleArea } from '../../core/map/rings.js';
import { seaRings } from '../../core/map/sea.js';
import { offshoreTest } from '../../core/map/offshore.js';
import { seeded, shuffled } from '../../core/random.js';
import { layerOf } from '../support/scenes.js';

const coordinate = fc.integer({ min: -100, max: 100 });
const vertices = fc.array(fc.tuple(coordinate, coordinate), { minLength: 3, maxLength: 14 });
const geometry = fc.tuple(vertices, fc.boolean()).map(([points, isArea]): Geometry => ({
  shape: isArea ? 'area' : 'line',
  parts: [(isArea ? [...points, points[0]] : points).flat()],
}));
const boxOf = (west: number, south: number, east: number, north: number) => ({
  west,
  south,
  east,
  north,
});
const square = (from: number, to: number) => ringAround(boxOf(from, from, to, to));

describe('touches', () => {
  const box = boxOf(0, 0, 10, 10);

  it('finds a line that crosses the box with no vertex inside', () => {
    assert.ok(touches({ shape: 'line', parts: [[-5, 5, 15, 6]] }, box));
    assert.ok(!touches({ shape: 'line', parts: [[-5, 8, 2, 15]] }, box));
  });

  it('finds an area that encloses the box, but neither a loop nor a hole that does', () => {
    assert.ok(touches({ shape: 'area', parts: [square(-9, 19)] }, box));
    assert.ok(!touches({ shape: 'line', parts: [square(-9, 19)] }, box));
    assert.ok(!touches({ shape: 'area', parts: [square(-9, 19), reversed(square(-5, 15))] }, box));
  });
});

describe('trimmed', () => {
  it('changes no answer inside the box', () => {
    const inside = fc.integer({ min: -30, max: 25 });
    fc.assert(
      fc.property(geometry, inside, inside, (whole, x, y) => {
        const part = trimmed(whole, boxOf(-30, -30, 30, 30));
        const window = boxOf(x + 0.1, y + 0.2, x + 4.3, y + 4.7);
        assert.equal(touches(part, window), touches(whole, window));
        if (whole.shape === 'area') {
          assert.equal(
            encloses(part.parts, x + 0.13, y + 0.29),
            encloses(whole.parts, x + 0.13, y + 0.29),
          );
        }
      }),
      { numRuns: 2000 },
    );
  });

  it('leaves few vertices of a far shore', () => {
    const circle = range(1000).flatMap((i) => [1000 * Math.cos(i / 159), 1000 * Math.sin(i / 159)]);
    const { parts } = trimmed(
      { shape: 'area', parts: [[...circle, 1000, 0]] },
      boxOf(0, 0, 10, 10),
    );
    assert.ok(parts[0].length < 30 && isRing(parts[0]));
  });
});

describe('assembleArea', () => {
  const edgesOf = (ring: ArrayLike<number>) =>
    range(ring.length / 2 - 1).map((i) => Array.from(ring).slice(2 * i, 2 * i + 4));

  it('builds a lake, its island and the pond on it from ways in any order, direction and role', () => {
    fc.assert(
      fc.property(fc.nat(), (seed) => {
        const random = seeded(seed);
        const edges = shuffled(
          [square(0, 100), square(20, 80), square(40, 60)].flatMap(edgesOf),
          random,
        );
        const members = edges.map((path) => ({
          path: random() < 0.5 ? path : reversed(path),
          isInner: random() < 0.5,
        }));
        const { shape, parts } = assembleArea(members, true);
        assert.equal(shape, 'area');
        assert.equal(sum(parts.map(signedArea)), 100 ** 2 - 60 ** 2 + 20 ** 2);
      }),
    );
  });

  it('keeps only the outline when the outer ring was cut, so that the island does not become the lake', () => {
    const members = [
      { path: [0, 0, 100, 0, 100, 100], isInner: false },
      { path: square(20, 80), isInner: true },
    ];
    assert.equal(assembleArea(members, false).shape, 'line');
  });

  it('keeps the rings that are whole when another is missing', () => {
    const members = [square(0, 10), [50, 50, 60, 50]].map((path) => ({ path, isInner: false }));
    assert.deepEqual(assembleArea(members, false), { shape: 'area', parts: [square(0, 10)] });
  });
});

describe('the sea', () => {
  const K = 10_000;
  const box = boxOf(0, 0, 100 * K, 100 * K);
  const scaled = (path: ArrayLike<number>) => Array.from(path, (value) => value * K);
  const seaOf = (coastlines: ArrayLike<number>[], buildings: number[] = [], isOffshore = false) => {
    const rings = seaRings(box, {
      coastlines: coastlines.map(scaled),
      isOffshore,
      buildings: scaled(buildings),
    });
    return (x: number, y: number) => encloses(rings, x * K + 1, y * K + 1);
  };

  it('lies outside any island, wherever the shard cuts it', () => {
    const radii = fc.array(fc.integer({ min: 20, max: 90 }), { minLength: 5, maxLength: 12 });
    const place = fc.integer({ min: 3, max: 97 });
    fc.assert(
      fc.property(radii, place, place, place, place, (lengths, cx, cy, x, y) => {
        const corners = lengths.map((r, i) => {
          const angle = (2 * Math.PI * i) / lengths.length;
          return [Math.round(cx + r * Math.cos(angle)), Math.round(cy + r * Math.sin(angle))];
        });
        const island = [...corners, corners[0]].flat();
        const isLand = encloses([scaled(island)], x * K + 1, y * K + 1);
        const crossesShard = touches({ shape: 'line', parts: [island] }, boxOf(1, 1, 99, 99));
        const onShore = touches(
          { shape: 'line', parts: [island] },
          boxOf(x - 0.1, y - 0.1, x + 0.1, y + 0.1),
        );
        fc.pre(crossesShard && !onShore);
        assert.equal(seaOf([island.slice(4), island.slice(0, 6)])(x, y), !isLand);
        assert.equal(
          offshoreTest([scaled(island)])({ lon: (x * K) / 1e7, lat: (y * K) / 1e7 }),
          !isLand,
        );
      }),
      { numRuns: 500 },
    );
  });

  it('is bridged over a short gap in the coast', () => {
    const isSea = seaOf([
      [-10, 50, 48, 50],
      [51, 50, 110, 50],
    ]);
    assert.deepEqual([isSea(49, 20), isSea(49, 80)], [true, false]);
  });

  it('spares the town when the extract cut the coast short', () => {
    const town = range(60).flatMap((i) => [10 + i, 40]);
    const inlet = [
      [70, 88, -10, 88],
      [-10, 97, 75, 97],
    ];
    const isSea = seaOf(inlet, town);
    assert.deepEqual([isSea(30, 92), isSea(30, 40)], [true, false]);
  });

  it('fills an offshore shard, unless a town stands in it', () => {
    assert.ok(seaOf([], [], true)(50, 50));
    assert.ok(
      !seaOf(
        [],
        range(60).flatMap((i) => [10 + i, 40]),
        true,
      )(50, 50),
    );
  });

  it('is not guessed at beyond the cut end of a coast', () => {
    assert.ok(!offshoreTest([[0, 0, 1e6, 0]])({ lon: 1, lat: -0.5 }));
    assert.ok(offshoreTest([[0, 0, 1e6, 0]])({ lon: 0.05, lat: -0.5 }));
  });
});

describe('Canvas', () => {
  const canvas = new Canvas();
  const drawn = (draw: () => void, orientation = 0) => {
    canvas.show(boxOf(0, 0, 64, 64));
    draw();
    return layerOf(canvas.finish(), LAYERS[0], orientation);
  };

  it('gives each pixel the share of it that a triangle covers', () => {
    const corner = fc.tuple(fc.integer({ min: -40, max: 100 }), fc.integer({ min: -40, max: 100 }));
    fc.assert(
      fc.property(corner, corner, corner, (a, b, c) => {
        const ring = [...a, ...b, ...c, ...a];
        drawn(() => canvas.fill(0, ring, 0, ring.length)).forEach((value, pixel) => {
          if (pixel % 7) return;
          const [x, y] = [pixel % RASTER_SIZE, 63 - Math.floor(pixel / RASTER_SIZE)];
          const hits = range(64).filter((i) =>
            encloses([ring], x + ((i % 8) + 0.5) / 8, y + ((i >> 3) + 0.5) / 8),
          );
          assert.ok(Math.abs(Math.max(value, 0.25) - Math.max(hits.length / 64, 0.25)) < 0.14);
          if (!touches({ shape: 'area', parts: [ring] }, boxOf(x, y, x + 1, y + 1)))
            assert.equal(value, 0);
        });
      }),
      { numRuns: 40 },
    );
  });

  it('keeps a speck visible', () => {
    const speck = square(10, 10.05);
    assert.ok(Math.max(...drawn(() => canvas.fill(0, speck, 0, speck.length))) >= 0.25);
  });

  it('puts north at the top, and offers eight different orientations', () => {
    const brightest = (orientation: number) =>
      drawn(() => canvas.dot(0, 2.5, 63.5), orientation).findIndex(Boolean);
    assert.equal(brightest(0), 2);
    assert.equal(new Set(range(ORIENTATIONS).map(brightest)).size, 8);
  });
});
