/** A block is the box of one request: up to 4 × 4 tiles, or a quarter of a block that was too much. */
import { groupBy } from '../../core/collections.js';
import { type Box, centreOf, grow, union } from '../../core/map/box.js';
import { COLUMNS, SHARD_MARGIN_METRES, type Tile, tileAt, tileBox } from '../../core/map/tiles.js';

const TILES_PER_SIDE = 4;

/** Four splits leave about a square kilometre. What fails there is not failing for its size. */
export const MAX_SPLITS = 4;

export interface Block {
  box: Box;
  splits: number;
}

/** Blocks lie on a fixed grid, and reach as far beyond their tiles as a window can see. */
export function blocksOver(tiles: readonly Tile[]): Block[] {
  const corner = (index: number): number => index - (index % TILES_PER_SIDE);
  const groups = groupBy(tiles, (tile) =>
    tileAt(corner(tile % COLUMNS), corner(Math.floor(tile / COLUMNS))),
  );
  return [...groups.values()].map((group) => {
    const span = group.map(tileBox).reduce((a, b) => union(a, b));
    return { box: grow(span, SHARD_MARGIN_METRES + 1), splits: 0 };
  });
}

export function quartersOf({ box, splits }: Block): Block[] {
  const { lat, lon } = centreOf(box);
  return [{ north: lat }, { south: lat }].flatMap((row) =>
    [{ east: lon }, { west: lon }].map((column) => ({
      box: { ...box, ...row, ...column },
      splits: splits + 1,
    })),
  );
}

/** The part of a block that no other block's margin reaches into. */
export function interiorOf({ box }: Block): Box {
  return grow(box, -2.2 * SHARD_MARGIN_METRES);
}
