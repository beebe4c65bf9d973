/** Where every source sends its elements: into shards, or into the list of ports. */
import { serialize } from 'node:v8';
import { type Box, centreOf, toDegrees, union, UNITS_PER_DEGREE } from '../../core/map/box.js';
import { boundsOf, type Geometry } from '../../core/map/geometry.js';
import { Sharder } from '../../core/map/sharding.js';
import { type TileRange, TILES_PER_DEGREE } from '../../core/map/tiles.js';
import type { Port } from '../../core/siting/ports.js';
import type { Tag } from './selection.js';
import type { Shelf } from './shelf.js';

/** One pass over one file. */
export interface Job {
  file: string;
  scratch: string;
  /** Without tiles, the pass only measures the extent. */
  tiles?: TileRange;
  portTag?: Tag;
}

export interface Tally {
  elements: number;
  /** Kept in part, because the file lacks some of their nodes or members. */
  incomplete: number;
  /** Wanted, but with no usable geometry. */
  skipped: number;
}

export interface Yield {
  tally: Tally;
  /** Slots of Features, keyed by tile. */
  fragments: number[];
  /** Slots of the coast's paths, wherever they lie. */
  coastlines: number[];
  ports: Port[];
  /** In degrees, of the features smaller than a tile: one long way would stretch it far. */
  extent?: Box;
}

const TILE_UNITS = UNITS_PER_DEGREE / TILES_PER_DEGREE;
const FEATURES_IN_MEMORY = 250_000;

export class Harvest {
  readonly tally: Tally = { elements: 0, incomplete: 0, skipped: 0 };
  private readonly found: Yield = { tally: this.tally, fragments: [], coastlines: [], ports: [] };
  private sharder?: Sharder;
  private held = 0;

  constructor(
    private readonly job: Job,
    private readonly shelf: Shelf,
  ) {}

  addFeature(tags: string | undefined, geometry: Geometry): void {
    if (tags === undefined) return;
    if (this.job.tiles) {
      (this.sharder ??= new Sharder(this.job.tiles)).add(tags, geometry);
      if (++this.held === FEATURES_IN_MEMORY) this.shelveFeatures();
      return;
    }
    const bounds = boundsOf(geometry.parts);
    if (bounds.east - bounds.west < TILE_UNITS && bounds.north - bounds.south < TILE_UNITS) {
      this.found.extent = union(this.found.extent, toDegrees(bounds));
    }
  }

  addCoastline({ parts }: Geometry): void {
    for (const path of parts) this.shelf.put(this.found.coastlines, 0, Int32Array.from(path));
  }

  addPort(id: string, name: string | undefined, { parts }: Geometry): void {
    this.found.ports.push({ id, name, ...centreOf(toDegrees(boundsOf(parts))) });
  }

  finish(): Yield {
    this.shelveFeatures();
    return this.found;
  }

  private shelveFeatures(): void {
    for (const [tile, packer] of this.sharder?.packers ?? []) {
      this.shelf.put(this.found.fragments, tile, serialize(packer.finish()));
    }
    this.sharder = undefined;
    this.held = 0;
  }
}
