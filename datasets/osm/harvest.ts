/** Where every source sends its elements: into shards, or into the list of ports. */
import { serialize } from 'node:v8';
import { type Box, centreOf, toDegrees, union, UNITS_PER_DEGREE } from '../../core/map/box.js';
import { boundsOf, type Geometry, isRing, oriented, type Path } from '../../core/map/geometry.js';
import { assembleArea } from '../../core/map/rings.js';
import { Sharder } from '../../core/map/sharding.js';
import { type TileRange, TILES_PER_DEGREE } from '../../core/map/tiles.js';
import type { Port } from '../../core/siting/ports.js';
import type { Selection, Tag } from './selection.js';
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

/** A way of a multipolygon, in one stretch unless the source lacks some of it. */
export interface MemberWay {
  stretches: Path[];
  isInner: boolean;
}

const TILE_UNITS = UNITS_PER_DEGREE / TILES_PER_DEGREE;
const FEATURES_IN_MEMORY = 250_000;

export class Harvest {
  readonly tally: Tally = { elements: 0, incomplete: 0, skipped: 0 };
  private readonly found: Yield = { tally: this.tally, fragments: [], coastlines: [], ports: [] };
  private sharder?: Sharder;
  private held = 0;

  constructor(
    private readonly job: Pick<Job, 'tiles'>,
    private readonly shelf: Shelf,
  ) {}

  /** Takes the way's unbroken stretches, and gives back its line if it has one. */
  addWay(selection: Selection, parts: Path[], nodes: number): Geometry | undefined {
    if (parts.length === 0) {
      this.tally.skipped++;
      return undefined;
    }
    const line: Geometry = { shape: 'line', parts };
    const isWhole = parts[0].length === 2 * nodes;
    if (!isWhole) this.tally.incomplete++;
    if (selection.isCoastline) this.addCoastline(line);
    if (isWhole && selection.areaTags && isRing(parts[0])) {
      this.addFeature(selection.areaTags, { shape: 'area', parts: [oriented(parts[0], false)] });
      this.addFeature(selection.loopTags, line);
    } else this.addFeature(selection.tags, line);
    return line;
  }

  addMultipolygon({ tags }: Selection, ways: MemberWay[]): Geometry | undefined {
    const members = ways.flatMap(({ stretches, isInner }) =>
      stretches.map((path) => ({ path, isInner })),
    );
    if (members.length === 0) {
      this.tally.skipped++;
      return undefined;
    }
    const isComplete = ways.every(({ stretches }) => stretches.length === 1);
    const geometry = assembleArea(members, isComplete);
    if (!isComplete || geometry.shape !== 'area') this.tally.incomplete++;
    this.addFeature(tags, geometry);
    return geometry;
  }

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
