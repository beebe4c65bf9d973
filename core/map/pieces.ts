/** A piece is a set of windows in one shard: what gets rendered, embedded and stored together. */
import type * as arrow from 'apache-arrow';
import { columnOf, type Columns, doubles, type Part, texts } from '../store/arrow.js';
import type { ObjectKey } from '../store/objects.js';
import type { Cell } from './grids.js';
import type { Tile } from './tiles.js';

/**
 * `published` windows are the user's cells. `learning` ones are the lattice inside the area, and
 * `context` ones the lattice inside it and just beyond. On the default grid one piece has all three.
 */
export type Role = 'published' | 'learning' | 'context';

export interface Rendering {
  cells: Part;
  counts: Part;
  labels: Part;
  pois: Part;
  /** Each window's counts of every kind, and its MEASURES. */
  tallies: Part;
  rasters: Part;
}

export interface Piece extends Rendering {
  tile: Tile;
  shard: ObjectKey;
  roles: Role[];
  /** How many cells the grid has here. */
  expected: number;
  /** The windows in colour, for the `paper` profile. */
  pictures?: Part;
  vectors?: Part;
  embeddings?: Part;
  /** The MEASURES, pooled as `context` pools the vectors. */
  surroundings?: Part;
}

export function withRole<T extends Piece>(pieces: readonly T[], role: Role): T[] {
  return pieces.filter(({ roles }) => roles.includes(role));
}

/** A part that the stage before has made. */
export function partOf(piece: Piece, name: 'vectors' | 'embeddings' | 'surroundings'): Part {
  const part = piece[name];
  if (!part) throw new Error(`the piece in tile ${piece.tile} has no ${name} yet`);
  return part;
}

export function cellColumns(cells: readonly Cell[]): Columns {
  return {
    cell_id: texts(cells.map(({ id }) => id)),
    lat: doubles(cells.map(({ lat }) => lat)),
    lon: doubles(cells.map(({ lon }) => lon)),
  };
}

export function cellsOf(table: arrow.Table): Cell[] {
  const [lat, lon] = ['lat', 'lon'].map((name) => columnOf<number>(table, name));
  return columnOf<string>(table, 'cell_id').map((id, i) => ({ id, lat: lat[i], lon: lon[i] }));
}

export interface RenderedCell extends Cell {
  isBlank: boolean;
  isInWater: boolean;
}

export function renderedCellsOf(table: arrow.Table): RenderedCell[] {
  const [blank, inWater] = ['blank', 'in_water'].map((name) => columnOf<boolean>(table, name));
  return cellsOf(table).map((cell, i) => ({ ...cell, isBlank: blank[i], isInWater: inWater[i] }));
}
