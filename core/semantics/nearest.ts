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
/** How many rows are visited on one side of the query before it is the other's turn. */
const STRIDE = 64;
/** Covers the rounding of axes and sketches to 32 bits. */
const SLACK = 1e-5;

/** The squared distance within which a row can still be a match. */
const limitOf = ({ bar }: Matches): number => 2 - 2 * bar + SLACK;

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
    const { rows, sketches } = this;
    const matches = new Matches(query, count);
    const own = new Float32Array(SKETCH);
    this.sketch(Float32Array.from(query), own, 0);

    // Once the first component alone is too far, it is so for all rows beyond.
    const isInReach = (i: number): boolean =>
      i >= 0 && i < rows.length && (sketches[i * SKETCH] - own[0]) ** 2 <= limitOf(matches);
    let low = floorIndex(sketches, SKETCH, rows.length, own[0]) + 1;
    for (let high = low; isInReach(low - 1) || isInReach(high);) {
      if (isInReach(high)) {
        this.visit(high, Math.min(rows.length, high + STRIDE), own, matches);
        high += STRIDE;
      }
      if (isInReach(low - 1)) {
        this.visit(Math.max(0, low - STRIDE), low, own, matches);
        low -= STRIDE;
      }
    }
    return matches.best();
  }

  private visit(from: number, to: number, own: Float32Array, matches: Matches): void {
    const { rows, sketches, vectors } = this;
    for (let i = from; i < to; i++) {
      const limit = limitOf(matches);
      let squares = 0;
      // Four components between tests, as each test is a branch that the processor may guess wrong.
      for (let d = 0, at = i * SKETCH; d < SKETCH && squares <= limit; d += 4, at += 4) {
        const a = sketches[at] - own[d];
        const b = sketches[at + 1] - own[d + 1];
        const c = sketches[at + 2] - own[d + 2];
        const e = sketches[at + 3] - own[d + 3];
        squares += a * a + b * b + c * c + e * e;
      }
      if (squares <= limit) matches.offer(vectors.values, rows[i] * vectors.width, rows[i]);
    }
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
