/** Features as their quantiles, so that a tree finds its splits by counting and not by sorting. */
import { range } from '../collections.js';
import type { Features } from './linear.js';

export const BINS = 32;
const ROWS_PER_BIN_SAMPLED = 16;

export interface Binned {
  edges: number[];
  /** For each row, how many edges its value is above. */
  bins: Uint8Array;
}

function edgesOf(rows: readonly Features[], column: number): number[] {
  const stride = Math.ceil(rows.length / (ROWS_PER_BIN_SAMPLED * BINS));
  const sample = new Float32Array(Math.ceil(rows.length / stride))
    .map((_, i) => rows[i * stride][column])
    .sort();
  return [
    ...new Set(range(BINS - 1).map((i) => sample[Math.floor(((i + 1) * sample.length) / BINS)])),
  ];
}

export function binColumns(rows: readonly Features[]): Binned[] {
  const columns = range(rows[0].length).map((column) => ({
    edges: edgesOf(rows, column),
    bins: new Uint8Array(rows.length),
  }));
  const padded = new Float32Array(columns.length * BINS).fill(Infinity);
  columns.forEach(({ edges }, column) => padded.set(edges, column * BINS));

  rows.forEach((features, row) => {
    for (let column = 0; column < columns.length; column++) {
      // A binary search with no branch, which the processor could not have predicted.
      let at = column * BINS;
      for (let step = BINS >> 1; step > 0; step >>= 1)
        at += step * +(features[column] > padded[at + step - 1]);
      columns[column].bins[row] = at - column * BINS;
    }
  });
  return columns;
}
