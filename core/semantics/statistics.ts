import { EigenvalueDecomposition, Matrix } from 'ml-matrix';
import { range, sum } from '../collections.js';
import { dot } from '../vectors.js';

type Numbers = Float32Array | number[];

export function centroid(rows: readonly Numbers[]): number[] {
  return Array.from(
    rows[0],
    (_, d) => rows.reduce((total, row) => total + row[d], 0) / rows.length,
  );
}

function sharesOf(counts: number[]): number[] {
  const total = sum(counts);
  return counts.map((count) => count / total);
}

/** In bits, of the distribution that the counts are proportional to. */
export const entropy = (counts: number[]): number =>
  sum(sharesOf(counts).map((p) => (p > 0 ? -p * Math.log2(p) : 0)));

/** Kullback and Leibler's, in bits. */
export function divergence(counts: number[], from: number[]): number {
  const q = sharesOf(from);
  return sum(sharesOf(counts).map((p, i) => (p > 0 ? p * Math.log2(p / q[i]) : 0)));
}

/** The spread between the clusters over that within them, each per degree of freedom. */
export function calinskiHarabasz(clusters: readonly Numbers[][]): number {
  const scatter = (rows: readonly Numbers[]): number => {
    const centre = centroid(rows);
    return sum(rows.map((row) => sum(centre.map((value, d) => (row[d] - value) ** 2))));
  };
  const all = clusters.flat();
  const within = sum(clusters.map(scatter));
  return (
    ((scatter(all) - within) / (clusters.length - 1)) * ((all.length - clusters.length) / within)
  );
}

/** The directions in which the rows vary most, as unit vectors. */
export function principalAxes(rows: number[][], count: number): number[][] {
  const centred = new Matrix(rows).center('column');
  const scatter = centred.transpose().mmul(centred);
  const axes = new EigenvalueDecomposition(scatter, { assumeSymmetric: true }).eigenvectorMatrix;
  // The eigenvalues come in rising order.
  return range(count).map((i) => axes.getColumn(axes.columns - 1 - i));
}

/** The rows' coordinates along their first two principal components. */
export function principalPlane(rows: number[][]): number[][] {
  const [axes, centre] = [principalAxes(rows, 2), centroid(rows)];
  return rows.map((row) => axes.map((axis) => dot(axis, row) - dot(axis, centre)));
}
