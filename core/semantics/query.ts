/** The vector that a search looks for: places and classes, added and subtracted (section IV). */
import { range } from '../collections.js';
import { InputError } from '../errors.js';
import { type LatLon, metresBetween, WINDOW_METRES } from '../map/box.js';
import type { Cell } from '../map/grids.js';
import { LABELS } from '../map/labels.js';
import { cellsOf } from '../map/pieces.js';
import { seeded, shuffled } from '../random.js';
import { columnOf, getTable, matrixOf, rowOf } from '../store/arrow.js';
import type { Snapshot } from '../store/snapshot.js';
import { FEATURES, type Labelled, labelDifferences } from './differences.js';
import { centroid } from './statistics.js';

/** A cell's id, or a position, which stands for the nearest cell. */
export type Place = string | LatLon;

export interface Arithmetic {
  plus?: Place[];
  minus?: Place[];
  /** Classes, such as `park`, or labels, such as `road_some`. */
  more?: string[];
  less?: string[];
}

interface Address {
  part: number;
  row: number;
}

type Located = Address & { cell: Cell };
export type Term = Located & { sign: number };

/** A feature vector is a mean, so a large region need not be read whole. */
const ENOUGH_WINDOWS = 50_000;

/** Further than this from every cell, a position is taken to be outside the region. */
const FURTHEST_METRES = 4 * WINDOW_METRES;

function parsePosition(text: string): LatLon | undefined {
  const match = /^\s*(-?[\d.]+)\s*,\s*(-?[\d.]+)\s*$/.exec(text);
  return match ? { lat: Number(match[1]), lon: Number(match[2]) } : undefined;
}

async function locate(snapshot: Snapshot, place: Place): Promise<Located> {
  const position = typeof place === 'string' ? parsePosition(place) : place;
  let nearest: Located | undefined;
  let least = FURTHEST_METRES;
  let part = 0;
  for await (const table of snapshot.read('cells')) {
    for (const [row, cell] of cellsOf(table).entries()) {
      if (cell.id === place) return { part, row, cell };
      const metres = position ? metresBetween(position, cell) : Infinity;
      if (metres < least) [nearest, least] = [{ part, row, cell }, metres];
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

export function locateTerms(
  snapshot: Snapshot,
  place: Place,
  { plus = [], minus = [] }: Arithmetic,
): Promise<Term[]> {
  return Promise.all(
    [place, ...plus, ...minus].map(async (each, i) => ({
      ...(await locate(snapshot, each)),
      sign: i > plus.length ? -1 : 1,
    })),
  );
}

async function sampleLabelled(snapshot: Snapshot): Promise<Labelled[]> {
  const parts = ['embeddings', 'labels'].map((table) => snapshot.partsOf(table));
  const windows: Labelled[] = [];
  for (const part of shuffled(range(parts[0].length), seeded('parts'))) {
    const [embeddings, labels] = await Promise.all(
      parts.map((own) => getTable(snapshot.store, own[part])),
    );
    const vectors = matrixOf(embeddings, 'vector');
    const columns = LABELS.map(({ name }) => columnOf<number>(labels, name));
    for (const row of range(labels.numRows))
      windows.push({ vector: rowOf(vectors, row), labels: columns.map((column) => column[row]) });
    if (windows.length >= ENOUGH_WINDOWS) break;
  }
  return windows;
}

function featureVector(windows: Labelled[], name: string): number[] {
  const spelt = name.trim().toLowerCase().replace(/[ -]/g, '_');
  const label = [spelt, `${spelt}_more`].find((each) => FEATURES.includes(each));
  if (!label) {
    const known = FEATURES.map((each) => each.replace(/_more$/, ''));
    throw new InputError(
      `There is no class ${JSON.stringify(name)}. Choose among ${known.join(', ')}.`,
    );
  }
  const pairs = labelDifferences(windows, [label]);
  if (pairs.length > 0) return centroid(pairs.map(({ vector }) => vector));
  throw new InputError(
    `No two windows of the region differ in ${label} alone, so it has no feature vector.`,
  );
}

export async function queryVector(
  snapshot: Snapshot,
  terms: readonly Term[],
  { more = [], less = [] }: Arithmetic,
): Promise<Float64Array> {
  const addends: [sign: number, vector: ArrayLike<number>][] = [];
  for (const { part, row, sign } of terms) {
    const table = await getTable(snapshot.store, snapshot.partsOf('embeddings')[part]);
    addends.push([sign, rowOf(matrixOf(table, 'vector'), row)]);
  }
  const windows = more.length + less.length > 0 ? await sampleLabelled(snapshot) : [];
  for (const name of more) addends.push([1, featureVector(windows, name)]);
  for (const name of less) addends.push([-1, featureVector(windows, name)]);

  const query = Float64Array.from(addends[0][1], (_, d) =>
    addends.reduce((total, [sign, vector]) => total + sign * vector[d], 0),
  );
  if (query.some((value) => value !== 0)) return query;
  throw new InputError('The terms cancel out, so nothing is more like them than anything else.');
}
