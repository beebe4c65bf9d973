/** Exact search by the cosine between vectors. */
import { floorIndex, range } from '../collections.js';
import { type Matrix, rowOf } from '../store/arrow.js';
import { dot, lengthOf } from '../vectors.js';
import { principalAxes } from './statistics.js';

export interface Match {
  row: number;
  similarity: number;
}

/** The rows most like a query, of those offered so far. */
export class Matches {
  /** What a row must beat to count. */
  bar = -Infinity;
  private found: Match[] = [];
  private readonly length: number;

  constructor(
    private readonly query: ArrayLike<number>,
    private readonly count: number,
  ) {
    this.length = lengthOf(query);
  }

  /** Offers the vector that starts at `offset`, under the number `row`. */
  offer(values: Float32Array, offset: number, row: number): void {
    const { query } = this;
    let product = 0;
    let squares = 0;
    for (let d = 0; d < query.length; d++) {
      const value = values[offset + d];
      product += value * query[d];
      squares += value * value;
    }
    const similarity = product / (Math.sqrt(squares) * this.length);
    if (similarity > this.bar && this.found.push({ row, similarity }) === 2 * this.count) {
      this.bar = this.best()[this.count - 1].similarity;
    }
  }

  best(): Match[] {
    return (this.found = this.found
      .sort((a, b) => b.similarity - a.similarity)
      .slice(0, this.count));
  }
}

const SKETCH = 16;
const SAMPLE = 2048;
/** Covers the rounding of axes and sketches to 32 bits. */
const SLACK = 1e-5;

/**
 * Finds what a scan of every row would, and looks at few of them (Friedman, Baskett and Shustek).
 *
 * Between unit vectors, the squared distance is 2 − 2 cos, and no projection lengthens it. Each row
 * has a sketch: its first principal components. Rows are visited outward from the query along the
 * first of them, and dropped as soon as their sketch is further than the matches so far.
 */
export class VectorIndex {
  private readonly axes: Float32Array[];
  /** The rows in the order of their first component, and their sketches in that order. */
  private readonly rows: Uint32Array;
  private readonly sketches: Float32Array;

  constructor(private readonly vectors: Matrix) {
    const count = vectors.values.length / vectors.width;
    const size = Math.min(SAMPLE, count);
    const sample = range(size).map((i) => unit(rowOf(vectors, Math.floor((i * count) / size))));
    this.axes = principalAxes(sample, Math.min(SKETCH, vectors.width)).map((axis) =>
      Float32Array.from(axis),
    );

    const unordered = new Float32Array(count * SKETCH);
    for (let row = 0; row < count; row++) this.sketch(rowOf(vectors, row), unordered, row * SKETCH);
    const first = Float32Array.from({ length: count }, (_, row) => unordered[row * SKETCH]);
    this.rows = Uint32Array.from(first.keys()).sort((a, b) => first[a] - first[b]);
    this.sketches = new Float32Array(unordered.length);
    this.rows.forEach((row, i) =>
      this.sketches.set(unordered.subarray(row * SKETCH, (row + 1) * SKETCH), i * SKETCH),
    );
  }

  nearest(query: ArrayLike<number>, count: number): Match[] {
    const { rows, sketches, vectors } = this;
    const matches = new Matches(query, count);
    const own = new Float32Array(SKETCH);
    this.sketch(Float32Array.from(query), own, 0);

    /** False once the first component alone is too far, as it then is for all rows beyond. */
    const visit = (i: number): boolean => {
      if (i < 0 || i >= rows.length) return false;
      const limit = 2 - 2 * matches.bar + SLACK;
      let [squares, d] = [0, 0];
      for (; d < SKETCH && squares <= limit; d++)
        squares += (sketches[i * SKETCH + d] - own[d]) ** 2;
      if (squares <= limit) matches.offer(vectors.values, rows[i] * vectors.width, rows[i]);
      return d > 1;
    };
    const start = floorIndex(sketches, SKETCH, rows.length, own[0]);
    for (let step = 0, goesDown = true, goesUp = true; goesDown || goesUp; step++) {
      goesDown &&= visit(start - step);
      goesUp &&= visit(start + 1 + step);
    }
    return matches.best();
  }

  private sketch(vector: Float32Array, into: Float32Array, offset: number): void {
    const length = lengthOf(vector) || 1;
    this.axes.forEach((axis, i) => (into[offset + i] = dot(axis, vector) / length));
  }
}

function unit(vector: Float32Array): number[] {
  const length = lengthOf(vector) || 1;
  return Array.from(vector, (value) => value / length);
}
