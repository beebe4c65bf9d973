import { floorIndex, groupBy } from '../collections.js';
import { cellsOf } from '../map/pieces.js';
import { getTable, matrixOf } from '../store/arrow.js';
import type { Snapshot } from '../store/snapshot.js';
import { Matches } from './nearest.js';
import { type Arithmetic, locateTerms, type Place, queryVector } from './query.js';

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

  // The places asked about would be their own best matches, so the search leaves room for them.
  const matches = new Matches(query, count + terms.length);
  const starts = [0];
  for await (const table of snapshot.read('embeddings')) {
    const { values, width } = matrixOf(table, 'vector');
    const start = starts[starts.length - 1];
    for (let row = 0; row < table.numRows; row++) matches.offer(values, row * width, start + row);
    starts.push(start + table.numRows);
  }
  const best = matches
    .best()
    .map(({ row, similarity }) => {
      const part = floorIndex(starts, 1, starts.length, row);
      return { part, row: row - starts[part], similarity };
    })
    .filter(({ part, row }) => !terms.some((term) => term.part === part && term.row === row))
    .slice(0, count);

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
