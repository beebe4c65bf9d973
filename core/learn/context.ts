/** A window's surroundings: the mean of the lattice windows around it, near and far. */
import { range } from '../collections.js';
import type { LatLon } from '../map/box.js';
import { CONTEXT_METRES } from '../map/coverage.js';
import { PointIndex } from '../map/point-index.js';
import { type Matrix, rowOf } from '../store/arrow.js';

export const CONTEXT_RADII = [800, CONTEXT_METRES];

/** Takes in the six cells that touch a lattice cell. */
export const NEXT_DOOR_RADII = [400];

export class Neighbourhoods {
  /** For each centre and each radius, the lattice windows beyond the radius before. */
  private readonly rings: number[][][];

  constructor(
    centres: readonly LatLon[],
    lattice: readonly LatLon[],
    private readonly radii: readonly number[],
  ) {
    const index = new PointIndex(lattice);
    this.rings = centres.map((centre) => {
      // Nearest first, so that the sums do not depend on how the lattice was split up.
      const nearby = index.within(centre, Math.max(...radii)).sort((a, b) => a.metres - b.metres);
      return radii.map((radius, ring) =>
        nearby
          .filter(({ metres }) => metres <= radius && metres > (radii[ring - 1] ?? -1))
          .map(({ index }) => index),
      );
    });
  }

  /** The means side by side. Where no lattice is in reach, a centre's `own` row stands in. */
  means(own: Matrix, lattice: readonly Matrix[]): Matrix {
    const { width } = own;
    const rows = lattice.flatMap((matrix) =>
      range(matrix.values.length / width).map((row) => rowOf(matrix, row)),
    );
    const values = new Float32Array(this.rings.length * this.radii.length * width);
    let offset = 0;
    this.rings.forEach((rings, centre) => {
      const total = new Float64Array(width);
      let count = 0;
      for (const ring of rings) {
        for (const neighbour of ring) {
          const row = rows[neighbour];
          for (let d = 0; d < width; d++) total[d] += row[d];
        }
        count += ring.length;
        const standIn = rowOf(own, centre);
        for (let d = 0; d < width; d++)
          values[offset++] = count > 0 ? total[d] / count : standIn[d];
      }
    });
    return { values, width: this.radii.length * width };
  }
}
