import Flatbush from 'flatbush';
import { type Box, boxAt, grow, type LatLon, toUnits, windowAround } from './box.js';
import { Canvas } from './canvas.js';
import { kindIndex, KINDS, kindsOf, type Tags } from './classes.js';
import { type Features, geometryAt, SHAPES } from './features.js';
import { boundsOfSpan, encloses, type Geometry, type Path, touches, vertexAt } from './geometry.js';
import { CORE_METRES, LAYERS, type Raster } from './raster.js';
import { seaRings } from './sea.js';
import type { Shard } from './shard.js';
import { shardBox, type Tile } from './tiles.js';

/** All that the map says of one window. */
export interface View {
  /** How many features of each of KINDS touch the window. */
  counts: Int32Array;
  /** The same for the window's core. */
  coreCounts: Int32Array;
  amenities: Map<string, number>;
  raster: Raster;
  /** Nothing is mapped here, unless it is sea. */
  isBlank: boolean;
  /** The centre lies in the sea or in `natural=water`. */
  isInWater: boolean;
}

const [BUILDING, ROAD, WATER, SEA] = ['building', 'road', 'water', 'sea'].map(kindIndex);
const BUILDING_CENTRES = LAYERS.indexOf('building_centres');
const ROAD_ENDS = LAYERS.indexOf('road_ends');

const canvas = new Canvas();

/** A shard, indexed so that it can be looked at through any window centred in its tile. */
export class Scene {
  private readonly features: Features;
  /** For each feature: one bit for each of its KINDS, and its west, south, east and north. */
  private readonly kinds: Int32Array;
  private readonly bounds: Int32Array;
  private readonly tags: Tags[];
  private readonly index?: Flatbush;
  readonly sea: Path[];

  constructor(tile: Tile, { features, isOffshore }: Shard) {
    const { shapes, tagIndices, partStarts, coordinateStarts, coordinates } = features;
    const tags = features.dictionary.map((json) => JSON.parse(json) as Tags);
    const kindsByShape = SHAPES.map((shape) => tags.map((set) => kindsOf(set, shape)));
    this.features = features;
    this.tags = tags;
    this.kinds = shapes.map((shape, i) => kindsByShape[shape][tagIndices[i]]);
    this.bounds = new Int32Array(4 * shapes.length);
    this.index = shapes.length > 0 ? new Flatbush(shapes.length, 16, Int32Array) : undefined;

    const coastlines: Path[] = [];
    const buildings: number[] = [];
    for (let i = 0; i < shapes.length; i++) {
      const start = coordinateStarts[partStarts[i]];
      const { west, south, east, north } = boundsOfSpan(
        coordinates,
        start,
        coordinateStarts[partStarts[i + 1]],
      );
      this.index?.add(west, south, east, north);
      this.bounds[4 * i] = west;
      this.bounds[4 * i + 1] = south;
      this.bounds[4 * i + 2] = east;
      this.bounds[4 * i + 3] = north;
      if (this.kinds[i] & (1 << BUILDING))
        buildings.push(coordinates[start], coordinates[start + 1]);
      if (this.kinds[i] & (1 << SEA)) coastlines.push(...geometryAt(features, i).parts);
      this.kinds[i] &= ~(1 << SEA);
    }
    this.index?.finish();
    this.sea = seaRings(toUnits(shardBox(tile)), { coastlines, isOffshore, buildings });
  }

  view(centre: LatLon): View {
    const window = toUnits(windowAround(centre));
    const [x, y] = vertexAt(centre);
    const counts = new Int32Array(KINDS.length);
    const core = toUnits(grow(boxAt(centre), CORE_METRES / 2));
    const coreCounts = new Int32Array(KINDS.length);
    const amenities = new Map<string, number>();
    let isInWater = false;

    canvas.show(window);
    for (const feature of this.search(window)) {
      if (!this.touches(feature, window)) continue;
      const isInCore = this.touches(feature, core);
      for (let bits = this.kinds[feature]; bits; bits &= bits - 1) {
        const kind = 31 - Math.clz32(bits & -bits);
        counts[kind]++;
        coreCounts[kind] += +isInCore;
        this.draw(feature, kind);
      }
      const { amenity } = this.tags[this.features.tagIndices[feature]];
      if (amenity) amenities.set(amenity, (amenities.get(amenity) ?? 0) + 1);
      if (this.kinds[feature] & (1 << WATER)) {
        const { shape, parts } = geometryAt(this.features, feature);
        isInWater ||= shape === 'area' && encloses(parts, x, y);
      }
    }
    const isBlank = counts.every((count) => count === 0);

    if (touches({ shape: 'area', parts: this.sea }, window)) {
      counts[SEA]++;
      coreCounts[SEA] += +touches({ shape: 'area', parts: this.sea }, core);
      for (const ring of this.sea) canvas.fill(SEA, ring, 0, ring.length);
      isInWater ||= encloses(this.sea, x, y);
    }
    return { counts, coreCounts, amenities, raster: canvas.finish(), isBlank, isInWater };
  }

  /** The features whose bounds meet the box, but for areas less than `speck` units across. */
  featuresNear(box: Box, speck = 0): { tags: Tags; geometry: Geometry }[] {
    const { bounds, features } = this;
    const isSpeck = (i: number): boolean =>
      SHAPES[features.shapes[i]] === 'area' &&
      Math.max(bounds[4 * i + 2] - bounds[4 * i], bounds[4 * i + 3] - bounds[4 * i + 1]) < speck;
    return Array.from(
      this.search(box).filter((i) => !isSpeck(i)),
      (feature) => ({
        tags: this.tags[this.features.tagIndices[feature]],
        geometry: geometryAt(this.features, feature),
      }),
    );
  }

  /** In the shard's own order, so that an edit elsewhere in it cannot change how the sums round. */
  private search({ west, south, east, north }: Box): Int32Array {
    return new Int32Array(this.index?.search(west, south, east, north) ?? []).sort();
  }

  private touches(feature: number, box: Box): boolean {
    const west = this.bounds[4 * feature];
    const south = this.bounds[4 * feature + 1];
    const east = this.bounds[4 * feature + 2];
    const north = this.bounds[4 * feature + 3];
    if (west > box.east || east < box.west || south > box.north || north < box.south) return false;
    const isWithin =
      west >= box.west && east <= box.east && south >= box.south && north <= box.north;
    return isWithin || touches(geometryAt(this.features, feature), box);
  }

  private draw(feature: number, kind: number): void {
    const { shapes, partStarts, coordinateStarts, coordinates } = this.features;
    const shape = SHAPES[shapes[feature]];
    const x = (this.bounds[4 * feature] + this.bounds[4 * feature + 2]) / 2;
    const y = (this.bounds[4 * feature + 1] + this.bounds[4 * feature + 3]) / 2;
    if (kind === BUILDING) canvas.dot(BUILDING_CENTRES, x, y);
    if (KINDS[kind].form === 'point' && shape !== 'point') {
      canvas.dot(kind, x, y);
      return;
    }

    for (let part = partStarts[feature]; part < partStarts[feature + 1]; part++) {
      const start = coordinateStarts[part];
      const end = coordinateStarts[part + 1];
      if (shape === 'point') canvas.dot(kind, coordinates[start], coordinates[start + 1]);
      else if (shape === 'line') canvas.stroke(kind, coordinates, start, end);
      else canvas.fill(kind, coordinates, start, end);

      if (kind === ROAD) {
        canvas.dot(ROAD_ENDS, coordinates[start], coordinates[start + 1]);
        canvas.dot(ROAD_ENDS, coordinates[end - 2], coordinates[end - 1]);
      }
    }
  }
}
