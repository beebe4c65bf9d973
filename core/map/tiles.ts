import { type Box, grow, type LatLon, WINDOW_METRES, WORLD } from './box.js';

/** A fixed 0.05° square of the globe, numbered row by row from the south-west. */
export type Tile = number;

export const TILES_PER_DEGREE = 20;
export const COLUMNS = 360 * TILES_PER_DEGREE;

/** Columns go round the globe: the one before the first is the last. */
export const tileAt = (column: number, row: number): Tile =>
  row * COLUMNS + ((column + COLUMNS) % COLUMNS);
const columnOf = (lon: number): number => Math.floor((lon + 180) * TILES_PER_DEGREE);
export const rowOf = (lat: number): number =>
  Math.floor((Math.min(WORLD.north, Math.max(WORLD.south, lat)) + 90) * TILES_PER_DEGREE);

export function tileOf({ lat, lon }: LatLon): Tile {
  return tileAt(Math.min(COLUMNS - 1, columnOf(lon)), rowOf(lat));
}

export function tileBox(tile: Tile): Box {
  const column = tile % COLUMNS;
  const row = Math.floor(tile / COLUMNS);
  return {
    west: column / TILES_PER_DEGREE - 180,
    south: row / TILES_PER_DEGREE - 90,
    east: (column + 1) / TILES_PER_DEGREE - 180,
    north: (row + 1) / TILES_PER_DEGREE - 90,
  };
}

/** A metre more than half a window, so that rounding never leaves a window's edge outside. */
export const SHARD_MARGIN_METRES = WINDOW_METRES / 2 + 1;

/** The ground that windows centred in the tile can see. */
export function shardBox(tile: Tile): Box {
  return grow(tileBox(tile), SHARD_MARGIN_METRES);
}

/** A rectangle of tiles; the last column and row are included. It may run past either end. */
export interface TileRange {
  firstColumn: number;
  lastColumn: number;
  firstRow: number;
  lastRow: number;
}

export function rangeOver(box: Box): TileRange {
  return {
    firstColumn: columnOf(box.west),
    lastColumn: Math.min(columnOf(box.east), columnOf(box.west) + COLUMNS - 1),
    firstRow: rowOf(box.south),
    lastRow: rowOf(box.north),
  };
}

export function sizeOf(range: TileRange): number {
  return (range.lastColumn - range.firstColumn + 1) * (range.lastRow - range.firstRow + 1);
}

export function tilesIn(range: TileRange): Tile[] {
  const tiles: Tile[] = [];
  for (let row = range.firstRow; row <= range.lastRow; row++) {
    for (let column = range.firstColumn; column <= range.lastColumn; column++) {
      tiles.push(tileAt(column, row));
    }
  }
  return tiles;
}

/** The tile and those that come within `metres` of it. */
export function tilesNear(tile: Tile, metres: number): Tile[] {
  return tilesIn(rangeOver(grow(tileBox(tile), metres)));
}
