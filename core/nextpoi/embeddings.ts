/** A region's location embeddings, at each POI. */
import { InputError } from '../errors.js';
import { type LatLon, WINDOW_METRES } from '../map/box.js';
import { cellsOf } from '../map/pieces.js';
import { PointIndex } from '../map/point-index.js';
import { getTable, type Matrix, matrixOf, rowOf } from '../store/arrow.js';
import type { Snapshot } from '../store/snapshot.js';

/** A cell stands for a POI only if its window shows that POI. */
const REACH_METRES = WINDOW_METRES / 2;

/**
 * The vector of each POI's nearest cell, less the mean over the POIs and at unit length, so that a
 * product of two is their cosine. A POI off the map gets zeros.
 */
export async function embeddingsAt(
  snapshot: Snapshot,
  pois: readonly LatLon[],
): Promise<Matrix & { covered: number }> {
  const index = new PointIndex(pois);
  const nearest = new Map<number, { metres: number; vector: Float32Array }>();
  const cells = snapshot.partsOf('cells');
  let part = 0;
  for await (const table of snapshot.read('embeddings')) {
    const vectors = matrixOf(table, 'vector');
    for (const [row, cell] of cellsOf(await getTable(snapshot.store, cells[part++])).entries()) {
      for (const { index: poi, metres } of index.within(cell, REACH_METRES)) {
        if (metres >= (nearest.get(poi)?.metres ?? Infinity)) continue;
        nearest.set(poi, { metres, vector: rowOf(vectors, row).slice() });
      }
    }
  }
  if (nearest.size === 0) {
    throw new InputError(`No POI lies in a cell of ${snapshot.manifest.region}.`);
  }

  const found = [...nearest.values()].map(({ vector }) => vector);
  const centre = found[0].map(
    (_, i) => found.reduce((total, vector) => total + vector[i], 0) / found.length,
  );
  const width = centre.length;
  const values = new Float32Array(pois.length * width);
  for (const [poi, { vector }] of nearest) {
    const centred = vector.map((value, i) => value - centre[i]);
    const length = Math.hypot(...centred) || 1;
    values.set(
      centred.map((value) => value / length),
      poi * width,
    );
  }
  return { values, width, covered: nearest.size };
}
