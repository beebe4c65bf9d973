import type { TileRange } from '../../core/map/tiles.js';
import type { ObjectKey } from '../../core/store/objects.js';
import { openStore } from '../../core/store/store.js';
import type { Geometry } from '../../core/map/geometry.js';
import { Harvest, type Yield } from '../osm/harvest.js';
import { select, type Selection, type Tag } from '../osm/selection.js';
import { Shelf } from '../osm/shelf.js';
import { type Element, getElements } from './reply.js';

function add(harvest: Harvest, selection: Selection, element: Element): Geometry | undefined {
  const { type, ways, nodes = 0 } = element;
  if (type === 'relation') return harvest.addMultipolygon(selection, ways);
  if (type === 'way') return harvest.addWay(selection, ways[0].stretches, nodes);
  const point: Geometry = { shape: 'point', parts: ways[0].stretches };
  harvest.addFeature(selection.tags, point);
  return point;
}

/** Deals the elements of stored replies into shards. Of two copies of an element, the first wins. */
export async function harvestReplies(job: {
  store: string;
  scratch: string;
  keys: ObjectKey[];
  tiles: TileRange;
  portTag?: Tag;
}): Promise<Yield> {
  const store = await openStore(job.store);
  using shelf = new Shelf(job.scratch);
  const harvest = new Harvest(job, shelf);
  const seen = { node: new Set<number>(), way: new Set<number>(), relation: new Set<number>() };
  for (const key of job.keys) {
    for (const element of await getElements(store, key)) {
      const { type, id, tags } = element;
      if (seen[type].has(id)) continue;
      seen[type].add(id);
      harvest.tally.elements++;
      const selection = select(type, tags, job.portTag);
      const geometry = selection && add(harvest, selection, element);
      if (geometry && selection.isPort) harvest.addPort(`${type}/${id}`, tags.name, geometry);
    }
  }
  return harvest.finish();
}
