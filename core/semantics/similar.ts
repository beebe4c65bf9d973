import { groupBy } from '../collections.js';
import { cellsOf } from '../map/pieces.js';
import { getTable, matrixOf } from '../store/arrow.js';
import type { Snapshot } from '../store/snapshot.js';
import { type Address, type Arithmetic, locateTerms, type Place, queryVector } from './query.js';

export type { Arithmetic, Place };

export interface Neighbour {
  cell_id: string;
  lat: number;
  lon: number;
  /** The cosine of the angle between the two vectors. */
  similarity: number;
}

/** The cells whose windows are most like the place's, best first, without the places asked about. */
export async function findSimilar(
  snapshot: Snapshot,
  place: Place,
  count = 10,
  arithmetic: Arithmetic = {},
): Promise<Neighbour[]> {
  const { store } = snapshot;
  const terms = await locateTerms(snapshot, place, arithmetic);
  const query = await queryVector(snapshot, terms, arithmetic);
  const queryLength = Math.hypot(...query);

  let best: (Address & { similarity: number })[] = [];
  let part = 0;
  for await (const table of snapshot.read('embeddings')) {
    const { values, width } = matrixOf(table, 'vector');
    const worst = best.length < count ? -Infinity : best[count - 1].similarity;
    for (let row = 0; row < table.numRows; row++) {
      let dot = 0;
      let squares = 0;
      for (let d = 0, i = row * width; d < width; d++, i++) {
        dot += values[i] * query[d];
        squares += values[i] * values[i];
      }
      const similarity = dot / (Math.sqrt(squares) * queryLength);
      if (similarity > worst && !terms.some((term) => term.part === part && term.row === row))
        best.push({ part, row, similarity });
    }
    best = best.sort((a, b) => b.similarity - a.similarity).slice(0, count);
    part++;
  }

  const neighbours = new Array<Neighbour>(best.length);
  for (const [index, found] of groupBy(best.entries(), ([, { part }]) => part)) {
    const cells = cellsOf(await getTable(store, snapshot.partsOf('cells')[index]));
    for (const [rank, { row, similarity }] of found) {
      neighbours[rank] = {
        cell_id: cells[row].id,
        lat: cells[row].lat,
        lon: cells[row].lon,
        similarity,
      };
    }
  }
  return neighbours;
}
