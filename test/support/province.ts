import { seeded } from '../../core/random.js';
import { Snapshot } from '../../core/store/snapshot.js';
import { OsmMap, rectangle } from './osm.js';

/** Three blocks by three, once its surroundings are added. */
export const BBOX = '10.01,45.01,10.3,45.3';

/** A sparse map whose features cross, join and enclose the blocks of a crawl. */
export function makeProvince() {
  const random = seeded('province');
  const map = new OsmMap({ west: 9.5, south: 44.5, east: 11, north: 46 });
  for (let i = 0; i < 400; i++) {
    const [lon, lat] = [9.95 + 0.4 * random(), 44.95 + 0.4 * random()];
    map.node([lon, lat], { shop: 'bakery' });
    map.way(rectangle(lon, lat, lon + 0.002, lat + 0.002), { building: 'yes' });
    map.way(
      [
        [lon, lat],
        [lon + 0.1 * random(), lat - 0.1 * random()],
      ],
      { highway: 'track' },
    );
  }
  map.node([10.2, 45.2], { amenity: 'bicycle_rental', name: 'On the corner of four blocks' });
  // Around everything, so that only `is_in` finds it.
  map.way(rectangle(9.6, 44.6, 10.9, 45.9), { leisure: 'park' });
  // Around the middle block and with no name, so that only the other blocks' replies hold it.
  const [shore, island] = [
    rectangle(9.97, 44.97, 10.23, 45.23),
    rectangle(10.21, 45.1, 10.22, 45.11),
  ];
  map.multipolygon(
    [
      [map.way(shore), 'outer'],
      [map.way(island), 'inner'],
    ],
    { natural: 'water' },
  );
  return map;
}

export async function shardsOf({ store }: { store: string }, name?: string) {
  return (await Snapshot.open({ store, name })).query(
    'SELECT tile, features, key FROM shards ORDER BY tile',
  );
}
