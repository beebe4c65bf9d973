import { imagesOf } from '../core/learn/sample.js';
import { areaHolds, areaWithin } from '../core/map/area.js';
import { grow, holds } from '../core/map/box.js';
import { type Cell, cellsIn, LATTICE } from '../core/map/grids.js';
import { cellsOf, type Piece } from '../core/map/pieces.js';
import { type Group, renderPieces } from '../core/map/render.js';
import { tileBox } from '../core/map/tiles.js';
import { getTable } from '../core/store/arrow.js';
import { getJsonObject, type ObjectKey, putJsonObject } from '../core/store/objects.js';
import { openStore, type Store } from '../core/store/store.js';
import type { Batch, Pieces, PlannedShard } from './types.js';

async function windowsOf(
  store: Store,
  { grid, area, reach }: Batch,
  { tile, points }: PlannedShard,
): Promise<Group[]> {
  const nearby = areaWithin(area, grow(tileBox(tile), 1));
  const isInside = (cell: Cell): boolean => nearby !== undefined && areaHolds(nearby, cell);
  const lattice = cellsIn(tile, LATTICE).filter((cell) => holds(reach, cell));
  const inside = lattice.filter(isInside);
  const beyond: Group = { roles: ['context'], cells: lattice.filter((cell) => !isInside(cell)) };
  if (grid === LATTICE)
    return [{ roles: ['published', 'learning', 'context'], cells: inside }, beyond];

  const ownGrid = grid && nearby ? cellsIn(tile, grid).filter(isInside) : [];
  const published = points ? cellsOf(await getTable(store, points)) : ownGrid;
  return [
    { roles: ['published'], cells: published },
    { roles: ['learning', 'context'], cells: inside },
    beyond,
  ];
}

/** Counts and draws the windows of a batch of shards; with `inColour`, also as pictures. */
export async function render(input: {
  store: string;
  batch: ObjectKey<Batch>;
  inColour?: boolean;
}): Promise<Pieces> {
  const store = await openStore(input.store);
  const batch = await getJsonObject(store, input.batch);
  const pieces: Piece[] = [];
  for (const planned of batch.shards) {
    for (const piece of await renderPieces(
      store,
      planned,
      await windowsOf(store, batch, planned),
    )) {
      if (input.inColour) piece.pictures = await imagesOf(store, piece, 'paper');
      pieces.push(piece);
    }
  }
  return putJsonObject(store, 'pieces', pieces);
}

/** Joins the batches' lists of pieces into one. */
export async function gather(input: { store: string; batches: Pieces[] }): Promise<Pieces> {
  const store = await openStore(input.store);
  const lists = await Promise.all(input.batches.map((key) => getJsonObject(store, key)));
  return putJsonObject(store, 'pieces', lists.flat());
}
