import assert from 'node:assert/strict';
import fc from 'fast-check';
import { cellToLatLng, latLngToCell } from 'h3-js';
import { covers, metresBetween, windowAround } from '../../core/map/box.js';
import { cellsIn } from '../../core/map/grids.js';
import { hasLabel, LABELS } from '../../core/map/labels.js';
import { shardBox, tileOf } from '../../core/map/tiles.js';

const place = fc.record({
  lat: fc.integer({ min: -84_000, max: 84_000 }).map((value) => value / 1000),
  lon: fc.integer({ min: -179_900, max: 179_900 }).map((value) => value / 1000),
});

describe('grids', () => {
  it('list every H3 cell in the tile that holds its centre', () => {
    fc.assert(
      fc.property(place, fc.integer({ min: 5, max: 9 }), (point, resolution) => {
        const id = latLngToCell(point.lat, point.lon, resolution);
        const [lat, lon] = cellToLatLng(id);
        assert.ok(cellsIn(tileOf({ lat, lon }), `h3:${resolution}`).some((cell) => cell.id === id));
      }),
    );
  });

  it('give Tokyo Station its JIS half mesh code', () => {
    const station = { lat: 35.6812, lon: 139.7671 };
    const cells = cellsIn(tileOf(station), 'jis');
    const [nearest] = cells.toSorted(
      (a, b) => metresBetween(station, a) - metresBetween(station, b),
    );
    assert.equal(nearest.id, '533946113');
    assert.equal(new Set(cells.map(({ id }) => id)).size, 12 * 8);
  });

  it("start first-level mesh 5339 where the paper's set M1 starts", () => {
    const first = cellsIn(tileOf({ lat: 35.34, lon: 139.01 }), 'jis').find(
      ({ id }) => id === '533900001',
    );
    assert.deepEqual([first?.lat.toFixed(6), first?.lon.toFixed(6)], ['35.335417', '139.003125']);
  });

  it('keep every window inside the shard of its centre', () => {
    fc.assert(
      fc.property(place, (centre) => covers(shardBox(tileOf(centre)), windowAround(centre))),
    );
  });
});

describe('labels', () => {
  const labelsOf = (building: number, road: number) => {
    const counts = [building, 0, 0, 0, 0, 0, 0, 0, 0, road, 0, 0, 0, 0];
    return LABELS.filter((label) => hasLabel(label, counts)).map(({ name }) => name);
  };

  it("are the paper's 18, with its bins", () => {
    assert.equal(LABELS.length, 18);
    assert.deepEqual(labelsOf(2, 14), ['building_less', 'road_less']);
    assert.deepEqual(labelsOf(3, 15), ['building_some', 'road_some']);
    assert.deepEqual(labelsOf(60, 30), ['building_some', 'road_some']);
    assert.deepEqual(labelsOf(61, 31), ['building_more', 'road_more']);
  });
});
