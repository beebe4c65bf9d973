/** Features as a few flat arrays: a city has millions, too many for an object each. */
import { getOrAdd, sum } from '../collections.js';
import type { Geometry, Path, Shape } from './geometry.js';

export const SHAPES: readonly Shape[] = ['point', 'line', 'area'];

/** Feature i owns the parts from `partStarts[i]` up to `partStarts[i + 1]`, and so on down. */
export interface Features {
  /** Each distinct set of kept tags, as a JSON object with sorted keys. */
  dictionary: string[];
  tagIndices: Int32Array;
  shapes: Int32Array;
  partStarts: Int32Array;
  coordinateStarts: Int32Array;
  coordinates: Int32Array;
}

export function geometryAt(features: Features, index: number): Geometry {
  const { shapes, partStarts, coordinateStarts, coordinates } = features;
  const parts: Path[] = [];
  for (let part = partStarts[index]; part < partStarts[index + 1]; part++) {
    parts.push(coordinates.subarray(coordinateStarts[part], coordinateStarts[part + 1]));
  }
  return { shape: SHAPES[shapes[index]], parts };
}

export class FeaturePacker {
  private readonly dictionary = new Map<string, number>();
  private readonly tagIndices: number[] = [];
  private readonly shapes: number[] = [];
  private readonly partStarts = [0];
  private readonly coordinateStarts = [0];
  private coordinates: Int32Array;
  private length = 0;

  constructor(expectedCoordinates = 64) {
    this.coordinates = new Int32Array(expectedCoordinates);
  }

  add(tags: string, { shape, parts }: Geometry): void {
    for (const path of parts) this.addPath(path, 0, path.length);
    this.close(tags, SHAPES.indexOf(shape));
  }

  copy(from: Features, index: number): void {
    const { partStarts, coordinateStarts } = from;
    for (let part = partStarts[index]; part < partStarts[index + 1]; part++) {
      this.addPath(from.coordinates, coordinateStarts[part], coordinateStarts[part + 1]);
    }
    this.close(from.dictionary[from.tagIndices[index]], from.shapes[index]);
  }

  private addPath(path: Path, start: number, end: number): void {
    if (this.length + end - start > this.coordinates.length) {
      const larger = new Int32Array(2 * (this.length + end - start));
      larger.set(this.coordinates);
      this.coordinates = larger;
    }
    const { coordinates } = this;
    let { length } = this;
    for (let i = start; i < end; i++) coordinates[length++] = path[i];
    this.coordinateStarts.push((this.length = length));
  }

  private close(tags: string, shape: number): void {
    this.tagIndices.push(getOrAdd(this.dictionary, tags, () => this.dictionary.size));
    this.shapes.push(shape);
    this.partStarts.push(this.coordinateStarts.length - 1);
  }

  finish(): Features {
    return {
      dictionary: [...this.dictionary.keys()],
      tagIndices: new Int32Array(this.tagIndices),
      shapes: new Int32Array(this.shapes),
      partStarts: new Int32Array(this.partStarts),
      coordinateStarts: new Int32Array(this.coordinateStarts),
      coordinates: this.coordinates.subarray(0, this.length),
    };
  }
}

/** Orders two features by their content alone. */
function compare(a: Features, i: number, b: Features, j: number): number {
  const parts = a.partStarts[i + 1] - a.partStarts[i];
  if (parts !== b.partStarts[j + 1] - b.partStarts[j]) {
    return parts - (b.partStarts[j + 1] - b.partStarts[j]);
  }
  for (let p = a.partStarts[i], q = b.partStarts[j]; p < a.partStarts[i + 1]; p++, q++) {
    const [from, to] = [a.coordinateStarts[p], b.coordinateStarts[q]];
    const length = a.coordinateStarts[p + 1] - from;
    let difference = length - (b.coordinateStarts[q + 1] - to);
    for (let k = 0; k < length && !difference; k++) {
      difference = a.coordinates[from + k] - b.coordinates[to + k];
    }
    if (difference) return difference;
  }
  const [first, second] = [a.dictionary[a.tagIndices[i]], b.dictionary[b.tagIndices[j]]];
  return a.shapes[i] - b.shapes[j] || (first === second ? 0 : first < second ? -1 : 1);
}

/** Joins the fragments in an order that depends on nothing but the features themselves. */
export function mergeCanonically(fragments: readonly Features[]): Features {
  const count = sum(fragments.map(({ shapes }) => shapes.length));
  const owners = new Int32Array(count);
  const indices = new Int32Array(count);
  // The first vertex's y above a serial number, so that the native sort does nearly all the work.
  const keys = new BigInt64Array(count);
  const halves = new Int32Array(keys.buffer);
  let serial = 0;
  fragments.forEach(({ shapes, partStarts, coordinateStarts, coordinates }, owner) => {
    for (let index = 0; index < shapes.length; index++, serial++) {
      owners[serial] = owner;
      indices[serial] = index;
      halves[2 * serial] = serial;
      halves[2 * serial + 1] = coordinates[coordinateStarts[partStarts[index]] + 1];
    }
  });
  keys.sort();

  const packer = new FeaturePacker(sum(fragments.map(({ coordinates }) => coordinates.length)));
  const byContent = (a: number, b: number): number =>
    compare(fragments[owners[a]], indices[a], fragments[owners[b]], indices[b]);
  for (let i = 0; i < count;) {
    const tied = [halves[2 * i]];
    while (++i < count && halves[2 * i + 1] === halves[2 * i - 1]) tied.push(halves[2 * i]);
    if (tied.length > 1) tied.sort(byContent);
    for (const next of tied) packer.copy(fragments[owners[next]], indices[next]);
  }
  return packer.finish();
}
