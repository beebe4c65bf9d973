import { imagesOf } from '../core/learn/sample.js';
import { areaHolds, areaWithin } from '../core/map/area.js';
import { grow, holds } from '../core/map/box.js';
import { type Cell, cellsIn, LATTICE } from '../core/map/grids.js';
import { cellsOf, type Piece, renderCells, type Role } from '../core/map/pieces.js';
import { Scene } from '../core/map/scene.js';
import { decodeShard } from '../core/map/shard.js';
import { tileBox } from '../core/map/tiles.js';
import { getTable } from '../core/store/arrow.js';
import { getJsonObject, getObject, type ObjectKey, putJsonObject } from '../core/store/objects.js';
import { once } from '../core/store/steps.js';
import { openStore, type Store } from '../core/store/store.js';
import type { Batch, Pieces, PlannedShard } from './types.js';

async function windowsOf(
  store: Store,
  { grid, area, reach }: Batch,
  { tile, points }: PlannedShard,
): Promise<{ roles: Role[]; cells: Cell[] }[]> {
  const nearby = areaWithin(area, grow(tileBox(tile), 1));
  const isInside = (cell: Cell): boolean => nearby !== undefined && areaHolds(nearby, cell);
  const lattice = cellsIn(tile, LATTICE).filter((cell) => holds(reach, cell));
  const inside = lattice.filter(isInside);
  const beyond = { roles: ['context'] as Role[], cells: lattice.filter((cell) => !isInside(cell)) };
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
    const { tile, shard } = planned;
    let scene: Scene | undefined;
    for (const { roles, cells } of await windowsOf(store, batch, planned)) {
      if (cells.length === 0) continue;
      const rendering = await once(store, 'render', [shard, cells], async () => {
        scene ??= new Scene(tile, decodeShard(await getObject(store, shard)));
        return renderCells(store, scene, cells);
      });
      const piece: Piece = { tile, shard, roles, expected: cells.length, ...rendering };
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
