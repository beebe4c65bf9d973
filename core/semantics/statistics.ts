import { EigenvalueDecomposition, Matrix } from 'ml-matrix';
import { sum } from '../collections.js';

type Numbers = Float32Array | number[];

const dot = (a: Numbers, b: Numbers): number => sum(a.map((value, i) => value * b[i]));

export const cosine = (a: Numbers, b: Numbers): number =>
  dot(a, b) / Math.sqrt(dot(a, a) * dot(b, b));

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

/** The rows' coordinates along their first two principal components. */
export function principalPlane(rows: number[][]): number[][] {
  const centred = new Matrix(rows).center('column');
  const { eigenvectorMatrix: axes } = new EigenvalueDecomposition(
    centred.transpose().mmul(centred),
    {
      assumeSymmetric: true,
    },
  );
  // The eigenvalues come in rising order.
  return centred.mmul(axes.subMatrixColumn([axes.columns - 1, axes.columns - 2])).to2DArray();
}
