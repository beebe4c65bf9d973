import type { Vector } from 'apache-arrow';
import { groupBy } from '../core/collections.js';
import { CONTEXT_RADII, NEXT_DOOR_RADII, Neighbourhoods } from '../core/learn/context.js';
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

type Windows = { centres: Cell[] } & Record<'vectors' | 'measures', Matrix>;

async function load(store: Store, piece: Piece): Promise<Windows> {
  return {
    centres: cellsOf(await getTable(store, piece.cells)),
    vectors: matrixOf(await getTable(store, partOf(piece, 'vectors')), 'vector'),
    measures: matrixOf(await getTable(store, piece.tallies), 'measures'),
  };
}

async function pool(
  store: Store,
  piece: Piece,
  around: Piece[],
): Promise<Pick<Piece, 'embeddings' | 'surroundings'>> {
  const [own, ...lattice] = await Promise.all([piece, ...around].map((each) => load(store, each)));
  const centres = lattice.flatMap((other) => other.centres);
  const [wide, nextDoor] = [CONTEXT_RADII, NEXT_DOOR_RADII].map(
    (radii) => new Neighbourhoods(own.centres, centres, radii),
  );
  const pooled = (name: 'vectors' | 'measures', neighbourhoods = wide): Vector =>
    fixedLists(
      neighbourhoods.means(
        own[name],
        lattice.map((other) => other[name]),
      ),
    );
  return {
    embeddings: await putTable(store, 'embeddings', {
      cell_id: texts(own.centres.map(({ id }) => id)),
      vector: fixedLists(own.vectors),
      context: pooled('vectors'),
    }),
    surroundings: await putTable(store, 'surroundings', {
      measures: pooled('measures'),
      next_door: pooled('measures', nextDoor),
    }),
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
    const inputs = [piece, ...around].map(({ cells, vectors, tallies }) => [
      cells,
      vectors,
      tallies,
    ]);
    Object.assign(piece, await once(store, 'context', inputs, () => pool(store, piece, around)));
  }
  return putJsonObject(store, 'pieces', pieces);
}
