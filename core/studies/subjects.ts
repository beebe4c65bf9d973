/** A cohort's windows, with each of the paper's inputs to the classifier. */
import { groupBy } from '../collections.js';
import { CLASSES } from '../map/classes.js';
import type { Cell } from '../map/grids.js';
import { hasLabel, LABELS } from '../map/labels.js';
import { cellsOf, partOf, type Piece } from '../map/pieces.js';
import { columnOf, getTable, matrixOf, rowOf } from '../store/arrow.js';
import type { Store } from '../store/store.js';
import { PORTS } from './cohort.js';

export type Input = 'vector' | 'metadata' | 'labels' | 'pois';

export interface Subject extends Cell, Record<Input, Float32Array> {
  piece: Piece;
}

export interface Subjects {
  ports: Subject[];
  cells: Subject[];
  /** What each of `pois` counts. */
  amenities: string[];
}

export async function loadSubjects(store: Store, pieces: readonly Piece[]): Promise<Subjects> {
  const tables = await Promise.all(
    pieces.map((piece) => {
      const parts = [piece.cells, piece.tallies, piece.pois, partOf(piece, 'vectors')];
      return Promise.all(parts.map((part) => getTable(store, part)));
    }),
  );
  const names = tables.map(([, , pois]) => columnOf<string>(pois, 'amenity'));
  const amenities = [...new Set(names.flat())].sort();

  const subjects = tables.flatMap(([cells, tallies, pois, vectors], i) => {
    const numbers = columnOf<number>(pois, 'n');
    const listed = groupBy(columnOf<string>(pois, 'cell_id').entries(), ([, id]) => id);
    return cellsOf(cells).map((cell, row): Subject => {
      const counts = rowOf(matrixOf<Int32Array>(tallies, 'counts'), row);
      const pois = new Float32Array(amenities.length);
      for (const [at] of listed.get(cell.id) ?? [])
        pois[amenities.indexOf(names[i][at])] = numbers[at];
      return {
        ...cell,
        piece: pieces[i],
        vector: rowOf(matrixOf(vectors, 'vector'), row),
        metadata: Float32Array.from(counts.subarray(0, CLASSES.length)),
        labels: Float32Array.from(LABELS, (label) => +hasLabel(label, counts)),
        pois,
      };
    });
  });
  const isPort = ({ piece }: Subject): boolean => piece.roles.includes(PORTS);
  return {
    ports: subjects.filter(isPort),
    cells: subjects.filter((subject) => !isPort(subject)),
    amenities,
  };
}

/** The inputs of each subject, side by side. */
export function featuresOf(subjects: readonly Subject[], inputs: readonly Input[]): Float32Array[] {
  return subjects.map((subject) => new Float32Array(inputs.flatMap((name) => [...subject[name]])));
}
