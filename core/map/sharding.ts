import { getOrAdd } from '../collections.js';
import { type Box, covers, grow, toDegrees, toUnits } from './box.js';
import { boundsOf, type Geometry, touches, trimmed } from './geometry.js';
import { FeaturePacker } from './features.js';
import {
  rangeOver,
  SHARD_MARGIN_METRES,
  shardBox,
  type Tile,
  tileAt,
  tileBox,
  type TileRange,
} from './tiles.js';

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

    // A margin in degrees differs a little between rows, so look somewhat further and then test.
    const near = rangeOver(grow(toDegrees(bounds), 1.05 * SHARD_MARGIN_METRES));
    const firstColumn = Math.max(near.firstColumn, this.wanted.firstColumn);
    const lastColumn = Math.min(near.lastColumn, this.wanted.lastColumn);
    const lastRow = Math.min(near.lastRow, this.wanted.lastRow);
    if (firstColumn > lastColumn) return;
    for (let row = Math.max(near.firstRow, this.wanted.firstRow); row <= lastRow; row++) {
      // Trimming a large area to the row first saves walking all of it for each column.
      const band = { ...this.boxOf(tileAt(firstColumn, row)), west: -Infinity, east: Infinity };
      const inRow = covers(band, bounds) ? geometry : trimmed(geometry, band);
      for (let column = firstColumn; column <= lastColumn; column++) {
        this.addTo(tileAt(column, row), tags, inRow, bounds);
      }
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
