import { seeded } from '../../core/random.js';
import { OsmMap, type Position, rectangle } from './osm.js';

export const TOWN_BOX = { west: 10.01, south: 45.01, east: 10.11, north: 45.08 };
export const TOWN_CENTRE = { lon: 10.045, lat: 45.04 };
export const LAKE_CENTRE = { lon: 10.093, lat: 45.025 };

/** An invented town of about 8 × 8 km: dense in the middle, where its bike stations are. */
export function makeTown(seed = 0, { box = TOWN_BOX, withStations = true } = {}) {
  const random = seeded('town', seed);
  const map = new OsmMap(box);
  const density = ([lon, lat]: Position) =>
    Math.exp(-(((lon - TOWN_CENTRE.lon) / 0.028) ** 2 + ((lat - TOWN_CENTRE.lat) / 0.02) ** 2));
  const scatter = (
    tries: number,
    chance: (density: number) => number,
    place: (...at: Position) => void,
  ) => {
    for (let i = 0; i < tries; i++) {
      const lon = box.west + random() * (box.east - box.west);
      const lat = box.south + random() * (box.north - box.south);
      if (random() < chance(density([lon, lat]))) place(lon, lat);
    }
  };
  const square = (size: number, tags: Record<string, string>) => (lon: number, lat: number) =>
    map.way(rectangle(lon, lat, lon + size, lat + 0.7 * size), tags);
  const line = (length: number, tags: Record<string, string>) => (lon: number, lat: number) =>
    map.way(
      [
        [lon, lat],
        [lon + length * (random() - 0.5), lat + length * (random() - 0.5)],
      ],
      tags,
    );

  scatter(25_000, (d) => d, square(0.0002, { building: 'yes' }));
  scatter(12_000, (d) => d + 0.05, line(0.003, { highway: 'residential' }));
  scatter(150, (d) => 1 - d, line(0.008, { highway: 'track' }));
  scatter(60, (d) => 1 - d, square(0.004, { landuse: 'farmland' }));
  scatter(150, (d) => d, square(0.001, { leisure: 'park' }));
  scatter(
    2500,
    (d) => d * d,
    (lon, lat) => map.node([lon, lat], { amenity: random() < 0.5 ? 'cafe' : 'bank' }),
  );
  map.way(
    [
      [10.0, 45.035],
      [10.12, 45.05],
    ],
    { railway: 'rail' },
  );
  const shore = map.way(rectangle(10.083, 45.018, 10.103, 45.032));
  const island = map.way(rectangle(10.098, 45.028, 10.1, 45.03));
  map.multipolygon(
    [
      [shore, 'outer'],
      [island, 'inner'],
    ],
    { natural: 'water' },
  );

  const stations: Position[] = [];
  scatter(
    500,
    (d) => d ** 3,
    (...position) => stations.push(position),
  );
  for (const [i, [lon, lat]] of withStations ? stations.entries() : []) {
    const tags = { amenity: 'bicycle_rental', name: `Station ${i}` };
    if (i % 3) map.node([lon, lat], tags);
    else square(0.0001, { ...tags, building: 'roof' })(lon, lat);
  }
  return { map, stations };
}
