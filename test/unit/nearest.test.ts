import assert from 'node:assert/strict';
import fc from 'fast-check';
import { range } from '../../core/collections.js';
import { normal, seeded } from '../../core/random.js';
import { VectorIndex } from '../../core/semantics/nearest.js';
import { rowOf } from '../../core/store/arrow.js';
import { cosine } from '../../core/vectors.js';
import { assertClose } from '../support/reference.js';

describe('the vector index', () => {
  it('finds what a scan finds, among repeated, lopsided and zero vectors too', () => {
    const sizes = fc.record({
      rows: fc.integer({ min: 1, max: 300 }),
      width: fc.integer({ min: 2, max: 24 }),
      count: fc.integer({ min: 1, max: 12 }),
      decay: fc.constantFrom(0.3, 1),
      isCoarse: fc.boolean(),
    });
    fc.assert(
      fc.property(sizes, fc.nat(), ({ rows, width, count, decay, isCoarse }, seed) => {
        const random = seeded(seed);
        const draw = (i: number) =>
          (isCoarse ? Math.round : Number)(decay ** (i % width) * normal(random));
        const vectors = { values: Float32Array.from(range(rows * width), draw), width };
        const query = range(width).map(() => normal(random));
        const similarityOf = (row: number) => cosine(rowOf(vectors, row), query);

        const scanned = range(rows)
          .map(similarityOf)
          .filter(Number.isFinite)
          .sort((a, b) => b - a);
        const found = new VectorIndex(vectors).nearest(query, count).map(({ row }) => row);
        assertClose(found.map(similarityOf), scanned.slice(0, count), 1e-12);
        assert.equal(new Set(found).size, found.length);
      }),
    );
  });
});
