/** A window's surroundings: the mean vector of the lattice windows around it, near and far. */
import Flatbush from 'flatbush';
import { boxAt, grow, type LatLon, metresBetween } from '../map/box.js';
import { CONTEXT_METRES } from '../map/coverage.js';
import { type Matrix, rowOf } from '../store/arrow.js';

export const CONTEXT_RADII = [800, CONTEXT_METRES];

export interface Located {
  centres: readonly LatLon[];
  vectors: Matrix;
}

/** For each of `own`, the means side by side. With no lattice in reach, it stands in for them. */
export function poolContext(own: Located, lattice: readonly Located[]): Matrix {
  const neighbours = lattice.flatMap(({ centres, vectors }) =>
    centres.map((centre, row) => ({ centre, vector: rowOf(vectors, row) })),
  );
  // In an order of their own, so that the sums do not depend on how the lattice was split up.
  neighbours.sort((a, b) => a.centre.lat - b.centre.lat || a.centre.lon - b.centre.lon);
  const index = neighbours.length > 0 ? new Flatbush(neighbours.length) : undefined;
  for (const { centre } of neighbours) index?.add(centre.lon, centre.lat);
  index?.finish();

  const { width } = own.vectors;
  const values = new Float32Array(own.centres.length * CONTEXT_RADII.length * width);
  const total = new Float64Array(width);
  own.centres.forEach((centre, row) => {
    const { west, south, east, north } = grow(boxAt(centre), CONTEXT_METRES);
    const nearby = new Int32Array(index?.search(west, south, east, north) ?? []).sort();
    CONTEXT_RADII.forEach((radius, ring) => {
      let count = 0;
      total.fill(0);
      for (const i of nearby) {
        if (metresBetween(centre, neighbours[i].centre) > radius) continue;
        const { vector } = neighbours[i];
        for (let d = 0; d < width; d++) total[d] += vector[d];
        count++;
      }
      const mean = count > 0 ? total.map((value) => value / count) : rowOf(own.vectors, row);
      values.set(mean, (row * CONTEXT_RADII.length + ring) * width);
    });
  });
  return { values, width: CONTEXT_RADII.length * width };
}
