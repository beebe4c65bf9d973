/** Gathers what the map shows of each cell, pooling cells into districts where there are too many. */
import {
  cellToBoundary,
  cellToLatLng,
  getHexagonAreaAvg,
  isValidCell,
  latLngToCell,
  UNITS,
} from 'h3-js';
import { getOrAdd, range } from '../core/collections.js';
import { boxAt, grow, type LatLon } from '../core/map/box.js';
import { CLASSES } from '../core/map/classes.js';
import type { Cell } from '../core/map/grids.js';
import { cellsOf, type Piece, renderedCellsOf } from '../core/map/pieces.js';
import { columnOf, getTable, matrixOf, rowOf } from '../core/store/arrow.js';
import type { CellChange } from '../core/store/diff.js';
import type { Snapshot } from '../core/store/snapshot.js';
import { describeDirections } from './colours.js';
import type { Spot } from './data.js';

/** A phone still pans smoothly with this many polygons. */
const MAX_SPOTS = 15_000;
const AMENITIES_SHOWN = 8;
const SQUARE_METRES = 200;

interface Pool extends Cell {
  cells: number;
  vector: number[];
  counts: number[];
  amenities: Map<string, number>;
  score?: number;
  flow?: number;
  changes: CellChange[];
}

const rounded = (value: number, digits: number): number => +value.toFixed(digits);
const pairOf = ([lat, lon]: number[]): [number, number] => [rounded(lat, 5), rounded(lon, 5)];

function outlineOf(spot: Cell): [number, number][] {
  if (isValidCell(spot.id)) return cellToBoundary(spot.id).map(pairOf);
  const { west, south, east, north } = grow(boxAt(spot), SQUARE_METRES / 2);
  return [
    [south, west],
    [south, east],
    [north, east],
    [north, west],
  ].map(pairOf);
}

/** The finest H3 resolution at which the tiles hold no more than `limit` districts. */
function resolutionFor(tiles: number, limit: number): number {
  const TILE_KM2 = 31;
  return (
    range(10).findLast(
      (resolution) => (tiles * TILE_KM2) / getHexagonAreaAvg(resolution, UNITS.km2) <= limit,
    ) ?? 0
  );
}

function describeChanges(changes: readonly CellChange[]): string | undefined {
  if (changes.length !== 1)
    return changes.length > 0 ? `${changes.length} cells changed` : undefined;
  const [{ change, counts }] = changes;
  const deltas = Object.entries(counts).map(
    ([kind, n]) => `${n > 0 ? '+' : '−'}${Math.abs(n)} ${kind}`,
  );
  return change === 'changed' ? deltas.slice(0, 6).join(', ') || 'features moved' : change;
}

export async function spotsOf(
  snapshot: Snapshot,
  pieces: readonly Piece[],
  changes: readonly CellChange[],
  limit = MAX_SPOTS,
): Promise<Spot[]> {
  const { store, manifest } = snapshot;
  const resolution =
    manifest.cells.present > limit ? resolutionFor(pieces.length, limit) : undefined;
  const spotIdOf = (cell: LatLon & { id: string }): string =>
    resolution === undefined ? cell.id : latLngToCell(cell.lat, cell.lon, resolution);

  const pools = new Map<string, Pool>();
  for (const piece of pieces) {
    const [cells, counts, pois, embeddings] = await Promise.all(
      [piece.cells, piece.counts, piece.pois, piece.embeddings ?? piece.cells].map((part) =>
        getTable(store, part),
      ),
    );
    const vectors = matrixOf(embeddings, 'vector');
    const classes = CLASSES.map(({ name }) => columnOf<number>(counts, name));
    const poolOfCell = new Map<string, Pool>();
    renderedCellsOf(cells).forEach((cell, row) => {
      if (cell.isBlank) return;
      const id = spotIdOf(cell);
      const pool = getOrAdd(pools, id, (): Pool => {
        const [lat, lon] = resolution === undefined ? [cell.lat, cell.lon] : cellToLatLng(id);
        return {
          id,
          lat,
          lon,
          cells: 0,
          vector: range(vectors.width).fill(0),
          counts: CLASSES.map(() => 0),
          amenities: new Map(),
          changes: [],
        };
      });
      pool.cells++;
      rowOf(vectors, row).forEach((value, d) => (pool.vector[d] += value));
      classes.forEach((column, i) => (pool.counts[i] += column[row]));
      poolOfCell.set(cell.id, pool);
    });
    const [ids, amenities] = ['cell_id', 'amenity'].map((name) => columnOf<string>(pois, name));
    columnOf<number>(pois, 'n').forEach((n, i) => {
      const tally = poolOfCell.get(ids[i])?.amenities;
      tally?.set(amenities[i], (tally.get(amenities[i]) ?? 0) + n);
    });
  }

  for await (const sites of snapshot.tableNames.includes('sites') ? snapshot.read('sites') : []) {
    const [scores, flows] = ['score', 'expected_flow'].map((name) =>
      columnOf<number | null>(sites, name),
    );
    cellsOf(sites).forEach((cell, i) => {
      // Sites come best first, so a district shows its best.
      const pool = pools.get(spotIdOf(cell));
      if (pool && pool.score === undefined)
        Object.assign(pool, { score: scores[i], flow: flows[i] ?? undefined });
    });
  }
  for (const change of changes)
    pools.get(spotIdOf({ ...change, id: change.cell_id }))?.changes.push(change);

  const all = [...pools.values()];
  const directions = describeDirections(
    all.map(({ vector, cells }) => vector.map((total) => total / cells)),
  );
  return all.map((pool, i) => ({
    id: pool.id,
    centre: pairOf([pool.lat, pool.lon]),
    outline: outlineOf(pool),
    cells: pool.cells,
    ...directions[i],
    counts: pool.counts.map((total) => rounded(total / pool.cells, 1)),
    amenities: [...pool.amenities]
      .sort(([, a], [, b]) => b - a)
      .slice(0, AMENITIES_SHOWN)
      .map(([name, total]) => [name, rounded(total / pool.cells, 1)]),
    score: pool.score && rounded(pool.score, 3),
    flow: pool.flow && rounded(pool.flow, 2),
    change: describeChanges(pool.changes),
  }));
}
