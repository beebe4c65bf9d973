import Flatbush from 'flatbush';
import { getOrAdd } from '../collections.js';
import { type Box, covers, type LatLon, toUnits, windowAround } from './box.js';
import { Canvas } from './canvas.js';
import { kindIndex, KINDS, kindsOf, type Tags } from './classes.js';
import { boundsOf, encloses, type Geometry, touches, vertexAt } from './geometry.js';
import { LAYERS, type Raster } from './raster.js';
import { seaRings } from './sea.js';
import type { Feature, Shard } from './shard.js';
import { shardBox, type Tile } from './tiles.js';

/** All that the map says of one window. */
export interface View {
  /** How many features of each of KINDS touch the window. */
  counts: Int32Array;
  amenities: Map<string, number>;
  raster: Raster;
  /** Nothing is mapped here, unless it is sea. */
  isBlank: boolean;
  /** The centre lies in the sea or in `natural=water`. */
  isInWater: boolean;
}

interface Meaning {
  kinds: number;
  amenity?: string;
}

interface Item extends Geometry, Meaning {
  bounds: Box;
}

const BUILDING = kindIndex('building');
const ROAD = kindIndex('road');
const SEA = 1 << kindIndex('sea');
const WET = SEA | (1 << kindIndex('water'));
const BUILDING_CENTRES = LAYERS.indexOf('building_centres');
const ROAD_ENDS = LAYERS.indexOf('road_ends');

const canvas = new Canvas();

/** A shard, indexed so that it can be looked at through any window centred in its tile. */
export class Scene {
  private readonly items: Item[] = [];
  private readonly index?: Flatbush;

  constructor(tile: Tile, { features, isOffshore }: Shard) {
    const meanings = { point: new Map<string, Meaning>(), other: new Map<string, Meaning>() };
    const meaningOf = ({ tags, shape }: Feature): Meaning =>
      getOrAdd(shape === 'point' ? meanings.point : meanings.other, tags, () => {
        const parsed = JSON.parse(tags) as Tags;
        return { kinds: kindsOf(parsed, shape), amenity: parsed.amenity };
      });

    const coasts: Feature[] = [];
    for (const feature of features) {
      const { kinds, amenity } = meaningOf(feature);
      if (kinds & SEA) coasts.push(feature);
      this.add(feature, kinds & ~SEA, amenity);
    }
    const coastlines = coasts.flatMap(({ parts }) => parts);
    const sea = seaRings(coastlines, toUnits(shardBox(tile)), isOffshore);
    if (sea.length > 0) this.add({ shape: 'area', parts: sea }, SEA);

    if (this.items.length === 0) return;
    this.index = new Flatbush(this.items.length);
    for (const { bounds } of this.items) {
      this.index.add(bounds.west, bounds.south, bounds.east, bounds.north);
    }
    this.index.finish();
  }

  private add({ shape, parts }: Geometry, kinds: number, amenity?: string): void {
    if (kinds) this.items.push({ shape, parts, kinds, amenity, bounds: boundsOf(parts) });
  }

  view(centre: LatLon): View {
    const window = toUnits(windowAround(centre));
    const [x, y] = vertexAt(centre);
    const counts = new Int32Array(KINDS.length);
    const amenities = new Map<string, number>();
    let seen = 0;
    let isInWater = false;

    // In the shard's own order, so that an edit elsewhere in it cannot change how the sums round.
    const { west, south, east, north } = window;
    const nearby = new Int32Array(this.index?.search(west, south, east, north) ?? []).sort();
    canvas.show(window);
    for (const index of nearby) {
      const item = this.items[index];
      if (!covers(window, item.bounds) && !touches(item, window)) continue;
      seen |= item.kinds;
      for (let bits = item.kinds; bits; bits &= bits - 1) {
        const kind = 31 - Math.clz32(bits & -bits);
        counts[kind]++;
        draw(item, kind);
      }
      if (item.amenity) amenities.set(item.amenity, (amenities.get(item.amenity) ?? 0) + 1);
      if (item.kinds & WET && item.shape === 'area') isInWater ||= encloses(item.parts, x, y);
    }
    return { counts, amenities, raster: canvas.finish(), isBlank: !(seen & ~SEA), isInWater };
  }
}

function draw({ shape, parts, bounds }: Item, kind: number): void {
  const x = (bounds.west + bounds.east) / 2;
  const y = (bounds.south + bounds.north) / 2;
  if (kind === BUILDING) canvas.dot(BUILDING_CENTRES, x, y);
  if (KINDS[kind].form === 'point' && shape !== 'point') {
    canvas.dot(kind, x, y);
    return;
  }
  for (const path of parts) {
    if (shape === 'point') canvas.dot(kind, path[0], path[1]);
    else if (shape === 'line') canvas.stroke(kind, path);
    else canvas.fill(kind, path);

    if (kind === ROAD) {
      canvas.dot(ROAD_ENDS, path[0], path[1]);
      canvas.dot(ROAD_ENDS, path[path.length - 2], path[path.length - 1]);
    }
  }
}
