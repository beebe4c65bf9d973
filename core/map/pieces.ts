/** A piece is a set of windows in one shard: what gets rendered, embedded and stored together. */
import type * as arrow from 'apache-arrow';
import {
  blobs,
  columnOf,
  type Columns,
  doubles,
  fixedLists,
  flags,
  integers,
  type Part,
  putTable,
  texts,
} from '../store/arrow.js';
import type { ObjectKey } from '../store/objects.js';
import type { Store } from '../store/store.js';
import { CLASSES, KINDS } from './classes.js';
import type { Cell } from './grids.js';
import { hasLabel, LABELS } from './labels.js';
import { MEASURES, measuresOf } from './measures.js';
import type { Scene } from './scene.js';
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

export async function renderCells(
  store: Store,
  scene: Scene,
  cells: readonly Cell[],
): Promise<Rendering> {
  const views = cells.map((cell) => scene.view(cell));
  const { cell_id, lat, lon } = cellColumns(cells);
  const counts = CLASSES.map(({ name }, i): [string, arrow.Vector] => [
    name,
    integers(views.map((view) => view.counts[i])),
  ]);
  const labels = LABELS.map((label): [string, arrow.Vector] => [
    label.name,
    integers(views.map((view) => +hasLabel(label, view.counts))),
  ]);
  const pois = views.flatMap(({ amenities }, i) =>
    [...amenities].sort().map(([amenity, n]) => ({ id: cells[i].id, amenity, n })),
  );
  const tallies = new Int32Array(views.flatMap((view) => [...view.counts]));

  const tables: Record<keyof Rendering, Columns> = {
    cells: {
      cell_id,
      lat,
      lon,
      blank: flags(views.map(({ isBlank }) => isBlank)),
      in_water: flags(views.map(({ isInWater }) => isInWater)),
    },
    counts: { cell_id, ...Object.fromEntries(counts) },
    labels: { cell_id, ...Object.fromEntries(labels) },
    pois: {
      cell_id: texts(pois.map(({ id }) => id)),
      amenity: texts(pois.map(({ amenity }) => amenity)),
      n: integers(pois.map(({ n }) => n)),
    },
    tallies: {
      counts: fixedLists({ values: tallies, width: KINDS.length }),
      measures: fixedLists({
        values: new Float32Array(views.flatMap(measuresOf)),
        width: MEASURES.length,
      }),
    },
    rasters: { raster: blobs(views.map(({ raster }) => raster)) },
  };
  const parts = Object.entries(tables).map(async ([name, columns]) => [
    name,
    await putTable(store, name, columns),
  ]);
  return Object.fromEntries(await Promise.all(parts)) as Rendering;
}
