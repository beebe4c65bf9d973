import { groupBy } from '../core/collections.js';
import { poolContext } from '../core/learn/context.js';
import { CONTEXT_METRES } from '../core/map/coverage.js';
import { cellsOf, partOf, type Piece, withRole } from '../core/map/pieces.js';
import { tilesNear } from '../core/map/tiles.js';
import {
  fixedLists,
  getTable,
  type Matrix,
  matrixOf,
  putTable,
  texts,
} from '../core/store/arrow.js';
import { getJsonObject, putJsonObject } from '../core/store/objects.js';
import { once } from '../core/store/steps.js';
import { openStore, type Store } from '../core/store/store.js';
import type { Cell } from '../core/map/grids.js';
import type { Pieces } from './types.js';

async function locate(store: Store, piece: Piece): Promise<{ centres: Cell[]; vectors: Matrix }> {
  return {
    centres: cellsOf(await getTable(store, piece.cells)),
    vectors: matrixOf(await getTable(store, partOf(piece, 'vectors')), 'vector'),
  };
}

/** Gives the pieces of a batch their `embeddings`, pooling the lattice of the whole `region`. */
export async function addContext(input: {
  store: string;
  batch: Pieces;
  region: Pieces;
}): Promise<Pieces> {
  const store = await openStore(input.store);
  const lattice = groupBy(
    withRole(await getJsonObject(store, input.region), 'context'),
    ({ tile }) => tile,
  );

  const pieces = await getJsonObject(store, input.batch);
  for (const piece of pieces) {
    if (piece.roles.every((role) => role === 'context')) continue;
    const around = tilesNear(piece.tile, CONTEXT_METRES).flatMap((tile) => lattice.get(tile) ?? []);
    const inputs = [piece, ...around].map(({ cells, vectors }) => [cells, vectors]);
    piece.embeddings = await once(store, 'context', inputs, async () => {
      const own = await locate(store, piece);
      const context = poolContext(
        own,
        await Promise.all(around.map((other) => locate(store, other))),
      );
      return putTable(store, 'embeddings', {
        cell_id: texts(own.centres.map(({ id }) => id)),
        vector: fixedLists(own.vectors),
        context: fixedLists(context),
      });
    });
  }
  return putJsonObject(store, 'pieces', pieces);
}
