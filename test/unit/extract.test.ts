import assert from 'node:assert/strict';
import fc from 'fast-check';
import { sum } from '../../core/collections.js';
import { InputError } from '../../core/errors.js';
import { OsmMap, rectangle } from '../support/osm.js';
import { cut, layerOf } from '../support/scenes.js';
import { makeTown, TOWN_BOX } from '../support/town.js';

const BOX = { west: 10, south: 45, east: 10.14, north: 45.09 };
const HERE = { lon: 10.05, lat: 45.05 };
const keysOf = ({ shards }: { shards: { key: string }[] }) => shards.map(({ key }) => key);

async function seenHere(build: (map: OsmMap) => void) {
  const map = new OsmMap(BOX);
  build(map);
  const { look, tally } = await cut(map.toPbf(), BOX);
  return { ...look(HERE), tally };
}

describe('reading an extract', () => {
  it('counts an element once in each class that it matches', async () => {
    const { counted, amenities } = await seenHere((map) => {
      map.way(rectangle(10.049, 45.049, 10.051, 45.051), {
        building: 'yes',
        railway: 'station',
        amenity: 'cafe',
      });
      map.way(rectangle(10.048, 45.049, 10.0485, 45.0495), { building: 'no' });
      map.way(
        [
          [10, 45.05],
          [10.1, 45.05],
        ],
        { highway: 'trunk_link' },
      );
      map.node([10.05, 45.05], { highway: 'crossing' });
    });
    assert.deepEqual(counted, { building: 1, rail_station: 1, food: 1, highway: 1 });
    assert.deepEqual([...amenities], [['cafe', 1]]);
  });

  it('counts a park that encloses the window, but not the footway around it', async () => {
    const { counted } = await seenHere((map) =>
      map.way(rectangle(9.5, 44.5, 10.5, 45.5), { leisure: 'park', highway: 'footway' }),
    );
    assert.deepEqual(counted, { park: 1 });
  });

  it('leaves the hole of a multipolygon dry', async () => {
    const lake = (size: number) => (map: OsmMap) => {
      const north = map.way([
        [10, 45],
        [10, 45.1],
        [10.1, 45.1],
      ]);
      const south = map.way([
        [10, 45],
        [10.1, 45],
        [10.1, 45.1],
      ]);
      const island = map.way(rectangle(10.05 - size, 45.05 - size, 10.05 + size, 45.05 + size));
      map.multipolygon(
        [
          [island, 'inner'],
          [north, 'outer'],
          [south, 'outer'],
        ],
        { natural: 'water' },
      );
    };
    assert.ok((await seenHere(lake(0.01))).isBlank);
    const { counted, isInWater, raster } = await seenHere(lake(0.001));
    assert.deepEqual([counted, isInWater], [{ water: 1 }, false]);
    const island = (0.002 * 111_320) ** 2 * Math.cos((45.05 * Math.PI) / 180);
    assert.ok(Math.abs(sum(layerOf(raster, 'water')) / 4096 - (1 - island / 500 ** 2)) < 0.005);
  });

  it('uses what is left of a way whose nodes are missing, and draws no shortcut', async () => {
    const { counted, tally } = await seenHere((map) => {
      map.way(
        [
          [10.03, 45.05],
          [10.04, 45.05],
          [10.05, 45.09],
          [10.06, 45.05],
          [10.07, 45.05],
        ],
        { waterway: 'river' },
      );
      map.way(
        [
          [10.05, 45.05],
          [10.051, 45.05],
          [10.052, 45.09],
        ],
        { highway: 'path' },
      );
      map.way(
        [
          [10.05, 45.09],
          [10.06, 45.09],
        ],
        { highway: 'service' },
      );
      map.nodes = map.nodes.filter(({ position }) => position[1] < 45.09);
    });
    assert.deepEqual(counted, { trail: 1 });
    assert.deepEqual([tally.incomplete, tally.skipped], [2, 1]);
  });

  it('finds the sea to the right of the coast, in shards that no coast reaches too', async () => {
    const map = new OsmMap(BOX);
    map.way(
      [
        [10.02, 44.9],
        [10.02, 45.2],
      ],
      { natural: 'coastline' },
    );
    const { look } = await cut(map.toPbf(), BOX);
    assert.deepEqual(
      [10.01, 10.03, 10.13].map((lon) => look({ lon, lat: 45.05 }).isInWater),
      [false, true, true],
    );
    assert.ok(look({ lon: 10.13, lat: 45.05 }).isBlank);
  });

  it("reads the negative ids of an editor's new elements", async () => {
    const { counted } = await seenHere((map) => {
      map.way(rectangle(10.049, 45.049, 10.051, 45.051), { building: 'yes' });
      for (const element of [...map.nodes, ...map.ways]) element.id *= -1;
      map.ways[0].nodeIds = map.ways[0].nodeIds.map((id) => -id);
    });
    assert.deepEqual(counted, { building: 1 });
  });

  it('gives the same shards for every encoding of a map, and for any area', async () => {
    const { map } = makeTown();
    const expected = keysOf(await cut(map.toPbf(), TOWN_BOX));
    assert.equal(new Set(expected).size, 6);
    assert.deepEqual(
      keysOf(await cut(map.toPbf({ dense: false, compress: false, blockSize: 8000 }), TOWN_BOX)),
      expected,
    );
    assert.deepEqual(keysOf(await cut(map.toGeoJson(), TOWN_BOX)), expected);
    const lines = JSON.parse(map.toGeoJson())
      .features.reverse()
      .map((feature: object) => `\x1e${JSON.stringify(feature)}\n`);
    assert.deepEqual(keysOf(await cut(lines.join(''), TOWN_BOX)), expected);
    assert.deepEqual(
      keysOf(await cut(map.toPbf(), { ...TOWN_BOX, east: 10.02, north: 45.02 })),
      expected.slice(0, 1),
    );
  });

  it('diverts the elements with the port tag, whatever it is', async () => {
    const map = new OsmMap(BOX);
    map.node([10.05, 45.05], { amenity: 'charging_station', network: 'Other; Volt', name: 'Dock' });
    const { look, ports } = await cut(map.toPbf(), BOX, { key: 'network', value: 'Volt' });
    assert.deepEqual(ports, [{ id: 'node/3', name: 'Dock', ...HERE }]);
    assert.ok(look(HERE).isBlank);
  });
});

describe('a faulty extract', () => {
  const small = new OsmMap(BOX);
  small.node([10.05, 45.05], { natural: 'peak' });
  small.multipolygon(
    [[small.way(rectangle(10.049, 45.049, 10.051, 45.051), { building: 'yes' }), 'outer']],
    { leisure: 'park' },
  );

  const unsorted = new OsmMap(BOX);
  unsorted.nodes = small.nodes.toReversed();
  const point = (coordinates: unknown) => JSON.stringify({ type: 'Point', coordinates });
  const cases: [string, string | Uint8Array, RegExp][] = [
    ['truncated', small.toPbf().subarray(0, -5), /truncated/],
    ['unsorted', unsorted.toPbf(), /osmium sort/],
    ['empty', '', /empty/],
    ['XML', '<?xml version="1.0"?><osm/>', /osmium cat/],
    ['a web page', '<!DOCTYPE html><title>404</title>', /web page/],
    ['a table', 'id,lat,lon', /neither an .osm.pbf nor GeoJSON/],
    ['other JSON', '{"elements": []}', /not GeoJSON/],
    ['truncated GeoJSON', small.toGeoJson().slice(0, -30), /truncated/],
    ['projected', point([512_000, 4_900_000]), /WGS 84/],
    ['without coordinates', point(null), /not valid GeoJSON/],
    ['deeply nested', `{"a":${'['.repeat(10_000)}`, /nests deeper/],
  ];
  for (const [name, content, cause] of cases) {
    it(`is refused with the cause when it is ${name}`, () =>
      assert.rejects(cut(content, BOX), { name: 'InputError', message: cause }));
  }

  it('gives a result or a clear error whichever bytes are damaged', async () => {
    const nearby = { west: 10.051, south: 45.051, east: 10.052, north: 45.052 };
    for (const sound of [small.toPbf({ compress: false }), Buffer.from(small.toGeoJson())]) {
      const damage = fc.array(fc.tuple(fc.nat(sound.length - 1), fc.nat(255)), {
        minLength: 1,
        maxLength: 4,
      });
      await fc.assert(
        fc.asyncProperty(damage, async (changes) => {
          const bytes = Buffer.from(sound);
          for (const [at, value] of changes) bytes[at] = value;
          await cut(bytes, nearby).catch((error) => assert.ok(error instanceof InputError, error));
        }),
      );
    }
  });
});
