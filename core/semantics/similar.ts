import { groupBy } from '../collections.js';
import { InputError } from '../errors.js';
import { type LatLon, metresBetween, WINDOW_METRES } from '../map/box.js';
import { cellsOf } from '../map/pieces.js';
import { getTable, matrixOf, rowOf } from '../store/arrow.js';
import type { Snapshot } from '../store/snapshot.js';

/** A cell's id, or a position, which stands for the nearest cell. */
export type Place = string | LatLon;

export interface Neighbour {
  cell_id: string;
  lat: number;
  lon: number;
  /** The cosine of the angle between the two vectors. */
  similarity: number;
}

interface Address {
  part: number;
  row: number;
}

/** Further than this from every cell, a position is taken to be outside the region. */
const FURTHEST_METRES = 4 * WINDOW_METRES;

function parsePosition(text: string): LatLon | undefined {
  const match = /^\s*(-?[\d.]+)\s*,\s*(-?[\d.]+)\s*$/.exec(text);
  return match ? { lat: Number(match[1]), lon: Number(match[2]) } : undefined;
}

async function locate(snapshot: Snapshot, place: Place): Promise<Address> {
  const position = typeof place === 'string' ? parsePosition(place) : place;
  let nearest: Address | undefined;
  let least = FURTHEST_METRES;
  let part = 0;
  for await (const table of snapshot.read('cells')) {
    for (const [row, cell] of cellsOf(table).entries()) {
      if (cell.id === place) return { part, row };
      const metres = position ? metresBetween(position, cell) : Infinity;
      if (metres < least) [nearest, least] = [{ part, row }, metres];
    }
    part++;
  }
  if (nearest) return nearest;
  const { region } = snapshot.manifest;
  throw new InputError(
    position
      ? `${region} has no cell near ${position.lat},${position.lon}. The order is LAT,LON.`
      : `${region} has no cell ${JSON.stringify(place)}. Give a cell_id, or LAT,LON.`,
  );
}

/** The cells whose windows are most like the place's, best first, without the place itself. */
export async function findSimilar(
  snapshot: Snapshot,
  place: Place,
  count = 10,
): Promise<Neighbour[]> {
  const { store } = snapshot;
  const embeddings = snapshot.partsOf('embeddings');
  const origin = await locate(snapshot, place);
  const query = rowOf(
    matrixOf(await getTable(store, embeddings[origin.part]), 'vector'),
    origin.row,
  );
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
      const isOrigin = part === origin.part && row === origin.row;
      if (similarity > worst && !isOrigin) best.push({ part, row, similarity });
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
