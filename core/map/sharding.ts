import { getOrAdd } from '../collections.js';
import { type Box, covers, grow, toDegrees, toUnits, UNITS_PER_DEGREE } from './box.js';
import { boundsOf, type Geometry, touches, trimmed } from './geometry.js';
import { FeaturePacker } from './features.js';
import {
  COLUMNS,
  rangeOver,
  SHARD_MARGIN_METRES,
  shardBox,
  type Tile,
  tileAt,
  tileBox,
  type TileRange,
} from './tiles.js';

/** A margin in degrees differs a little between rows, so look somewhat further and then test. */
function tilesSeeing(bounds: Box): TileRange {
  return rangeOver(grow(toDegrees(bounds), 1.05 * SHARD_MARGIN_METRES));
}

function turn({ shape, parts }: Geometry, degrees: number): Geometry {
  const shift = (value: number, i: number): number =>
    i % 2 ? value : value + degrees * UNITS_PER_DEGREE;
  return { shape, parts: parts.map((path) => Array.from(path, shift)) };
}

/** Deals features out to every wanted shard whose windows can see them. */
export class Sharder {
  readonly packers = new Map<Tile, FeaturePacker>();
  private readonly boxes = new Map<Tile, Box>();

  /** The part of the last tile that no other shard sees; most features land where the last did. */
  private recent?: { interior: Box; packer: FeaturePacker };

  constructor(private readonly wanted: TileRange) {}

  add(tags: string, geometry: Geometry): void {
    const bounds = boundsOf(geometry.parts);
    if (this.recent && covers(this.recent.interior, bounds)) {
      this.recent.packer.add(tags, geometry);
      return;
    }

    const near = tilesSeeing(bounds);
    this.deal(tags, geometry, bounds, near);
    // Windows across the antimeridian see the feature too, a whole turn away.
    if (near.firstColumn >= 0 && near.lastColumn < COLUMNS) return;
    const turned = turn(geometry, near.firstColumn < 0 ? 360 : -360);
    const beyond = boundsOf(turned.parts);
    this.deal(tags, turned, beyond, tilesSeeing(beyond));
  }

  private deal(tags: string, geometry: Geometry, bounds: Box, near: TileRange): void {
    const columns: number[] = [];
    const { firstColumn, lastColumn } = this.wanted;
    const end = Math.min(near.lastColumn, COLUMNS - 1);
    for (let column = Math.max(near.firstColumn, 0); column <= end; column++) {
      const offset = (column - firstColumn + 2 * COLUMNS) % COLUMNS;
      if (offset <= lastColumn - firstColumn) columns.push(column);
    }
    if (columns.length === 0) return;
    const lastRow = Math.min(near.lastRow, this.wanted.lastRow);
    for (let row = Math.max(near.firstRow, this.wanted.firstRow); row <= lastRow; row++) {
      // Trimming a large area to the row first saves walking all of it for each column.
      const band = { ...this.boxOf(tileAt(columns[0], row)), west: -Infinity, east: Infinity };
      const inRow = covers(band, bounds) ? geometry : trimmed(geometry, band);
      for (const column of columns) this.addTo(tileAt(column, row), tags, inRow, bounds);
    }
  }

  private addTo(tile: Tile, tags: string, geometry: Geometry, bounds: Box): void {
    const box = this.boxOf(tile);
    const isWhole = covers(box, bounds);
    const visible = isWhole ? geometry : trimmed(geometry, box);
    if (!isWhole && !touches(visible, box)) return;

    const packer = getOrAdd(this.packers, tile, () => new FeaturePacker());
    packer.add(tags, visible);
    if (packer !== this.recent?.packer) {
      this.recent = { packer, interior: toUnits(grow(tileBox(tile), -1.05 * SHARD_MARGIN_METRES)) };
    }
  }

  private boxOf(tile: Tile): Box {
    return getOrAdd(this.boxes, tile, () => toUnits(shardBox(tile)));
  }
}
