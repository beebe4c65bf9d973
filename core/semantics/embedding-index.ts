import { sum } from '../collections.js';
import { InputError } from '../errors.js';
import type { Cell } from '../map/grids.js';
import { cellsOf } from '../map/pieces.js';
import { type Matrix, matrixOf, rowOf } from '../store/arrow.js';
import type { Snapshot } from '../store/snapshot.js';
import { lengthOf } from '../vectors.js';
import { VectorIndex } from './nearest.js';
import type { Neighbour } from './similar.js';

/** A snapshot's vectors in memory, for many searches. For one, `findSimilar` is quicker. */
export class EmbeddingIndex {
  private readonly index: VectorIndex;
  private readonly rows = new Map<string, number>();

  private constructor(
    private readonly cells: readonly Cell[],
    private readonly vectors: Matrix,
  ) {
    this.index = new VectorIndex(vectors);
    cells.forEach(({ id }, row) => this.rows.set(id, row));
  }

  static async load(snapshot: Snapshot): Promise<EmbeddingIndex> {
    const count = sum(snapshot.partsOf('embeddings').map(({ rows }) => rows));
    const width = snapshot.manifest.model?.recipe.dimensions ?? 0;
    const values = new Float32Array(count * width);
    let offset = 0;
    for await (const table of snapshot.read('embeddings')) {
      values.set(matrixOf(table, 'vector').values, offset);
      offset += table.numRows * width;
    }
    const cells: Cell[] = [];
    for await (const table of snapshot.read('cells'))
      for (const cell of cellsOf(table)) cells.push(cell);
    return new EmbeddingIndex(cells, { values, width });
  }

  vectorOf(cellId: string): Float32Array {
    const row = this.rows.get(cellId);
    if (row === undefined) throw new InputError(`There is no cell ${JSON.stringify(cellId)}.`);
    return rowOf(this.vectors, row).slice();
  }

  /** The cells whose vectors have the largest cosine with this one, best first. */
  nearest(vector: ArrayLike<number>, count = 10): Neighbour[] {
    const { width } = this.vectors;
    const length = lengthOf(vector);
    if (vector.length !== width || !(length > 0 && length < Infinity)) {
      throw new InputError(`The vector must have ${width} finite numbers, not all zero.`);
    }
    return this.index.nearest(vector, count).map(({ row, similarity }) => {
      const { id, lat, lon } = this.cells[row];
      return { cell_id: id, lat, lon, similarity };
    });
  }
}
