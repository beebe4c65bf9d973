/** Ranks cells by how much they look like the cells that already hold a port. */
import { cellToParent, latLngToCell } from 'h3-js';
import { range } from '../collections.js';
import { InputError } from '../errors.js';
import type { LatLon } from '../map/box.js';
import { LATTICE_RESOLUTION } from '../map/grids.js';
import { partOf, type Piece, type RenderedCell, renderedCellsOf, withRole } from '../map/pieces.js';
import { seeded } from '../random.js';
import { type Columns, doubles, getTable, integers, matrixOf, rowOf } from '../store/arrow.js';
import { cellColumns } from '../map/pieces.js';
import type { Store } from '../store/store.js';
import { type Features, fitLogistic, logitOf, sigmoid } from './logistic.js';
import type { Port } from './ports.js';

const FOLDS = 5;
const PENALTY = 100;

interface Described extends RenderedCell {
  features: Features;
}

async function describe(store: Store, piece: Piece): Promise<Described[]> {
  const embeddings = await getTable(store, partOf(piece, 'embeddings'));
  const [vectors, contexts] = ['vector', 'context'].map((name) => matrixOf(embeddings, name));
  return renderedCellsOf(await getTable(store, piece.cells))
    .map((cell, row) => ({
      ...cell,
      features: new Float32Array([...rowOf(vectors, row), ...rowOf(contexts, row)]),
    }))
    .filter(({ isBlank }) => !isBlank);
}

const latticeCellOf = ({ lat, lon }: LatLon): string => latLngToCell(lat, lon, LATTICE_RESOLUTION);
const foldOf = (point: LatLon): number =>
  Math.floor(FOLDS * seeded(cellToParent(latticeCellOf(point), 7))());

export async function rankSites(
  store: Store,
  pieces: readonly Piece[],
  ports: readonly Port[],
): Promise<Columns> {
  const served = new Set(ports.map(latticeCellOf));
  const examples: Described[] = [];
  for (const piece of withRole(pieces, 'learning'))
    examples.push(...(await describe(store, piece)));
  if (!examples.some(({ id }) => served.has(id)))
    throw new InputError('No port lies in a mapped cell.');

  const models = range(FOLDS).map((fold) => {
    const seen = examples.filter((cell) => served.has(cell.id) || foldOf(cell) !== fold);
    return fitLogistic(
      seen.map(({ features }) => features),
      seen.map(({ id }) => served.has(id)),
      PENALTY,
    );
  });

  const sites: (RenderedCell & { score: number })[] = [];
  for (const piece of withRole(pieces, 'published')) {
    for (const { features, ...cell } of await describe(store, piece)) {
      if (cell.isInWater || served.has(latticeCellOf(cell))) continue;
      sites.push({ ...cell, score: sigmoid(logitOf(models[foldOf(cell)], features)) });
    }
  }
  sites.sort((a, b) => b.score - a.score);
  return {
    rank: integers(sites.map((_, i) => i + 1)),
    ...cellColumns(sites),
    score: doubles(sites.map(({ score }) => score)),
  };
}
