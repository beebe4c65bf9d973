import { seeded } from '../../core/random.js';
import { type OsmMap, rectangle } from './osm.js';

/** A night's editing within about 300 m of a place: buildings and cafés added, moved and deleted. */
export function editAround(map: OsmMap, { lon, lat }: { lon: number; lat: number }, seed: number) {
  const random = seeded('edits', seed);
  const jitter = () => 0.006 * (random() - 0.5);
  const nodes = new Map(map.nodes.map((node) => [node.id, node]));
  const isPicked = (id: number) => {
    const [x, y] = nodes.get(id)!.position;
    return Math.abs(x - lon) < 0.003 && Math.abs(y - lat) < 0.003 && random() < 0.1;
  };

  map.ways = map.ways.filter(({ nodeIds }) => !isPicked(nodeIds[0]));
  map.nodes = map.nodes.filter(({ id, tags }) => !tags.amenity || !isPicked(id));
  for (const { nodeIds } of map.ways.filter(({ nodeIds }) => isPicked(nodeIds[0]))) {
    const [east, north] = [jitter(), jitter()];
    for (const node of new Set(nodeIds.map((id) => nodes.get(id)!))) {
      node.position = [node.position[0] + east, node.position[1] + north];
    }
  }
  for (let i = 0; i < 10; i++) {
    const [x, y] = [lon + jitter(), lat + jitter()];
    if (random() < 0.5) map.node([x, y], { amenity: 'cafe' });
    else map.way(rectangle(x, y, x + 0.0003, y + 0.0002), { building: 'yes' });
  }
}
