/** The shard format: what every source writes, and all that later stages know of the map. */
import * as arrow from 'apache-arrow';
import { getOrAdd } from '../collections.js';
import { decodeTable, encodeTable, listsOf } from '../store/arrow.js';
import type { Geometry, Path, Shape } from './geometry.js';

export interface Feature extends Geometry {
  /** The kept tags, as a JSON object with sorted keys. */
  tags: string;
}

export interface Shard {
  features: Feature[];
  /** No coastline comes near, and the tile is open sea. */
  isOffshore: boolean;
}

/** Features as flat arrays. Feature i owns parts `partStarts[i]` up to `partStarts[i + 1]`. */
export interface PackedFeatures {
  dictionary: string[];
  tagIndices: Int32Array;
  shapes: Int32Array;
  partStarts: Int32Array;
  coordinateStarts: Int32Array;
  coordinates: Int32Array;
}

const SHAPES: readonly Shape[] = ['point', 'line', 'area'];

export class FeaturePacker {
  private readonly dictionary = new Map<string, number>();
  private readonly tagIndices: number[] = [];
  private readonly shapes: number[] = [];
  private readonly partStarts = [0];
  private readonly coordinateStarts = [0];
  private coordinates = new Int32Array(64);
  private length = 0;

  add(tags: string, { shape, parts }: Geometry): void {
    this.tagIndices.push(getOrAdd(this.dictionary, tags, () => this.dictionary.size));
    this.shapes.push(SHAPES.indexOf(shape));
    for (const path of parts) this.addPath(path);
    this.partStarts.push(this.coordinateStarts.length - 1);
  }

  private addPath(path: Path): void {
    const start = this.length;
    this.length += path.length;
    if (this.length > this.coordinates.length) {
      const larger = new Int32Array(2 * this.length);
      larger.set(this.coordinates);
      this.coordinates = larger;
    }
    for (let i = 0; i < path.length; i++) this.coordinates[start + i] = path[i];
    this.coordinateStarts.push(this.length);
  }

  finish(): PackedFeatures {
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

export function unpackFeatures(packed: PackedFeatures): Feature[] {
  const { dictionary, tagIndices, shapes, partStarts, coordinateStarts, coordinates } = packed;
  const features: Feature[] = [];
  for (let i = 0; i < shapes.length; i++) {
    const parts: Path[] = [];
    for (let part = partStarts[i]; part < partStarts[i + 1]; part++) {
      parts.push(coordinates.subarray(coordinateStarts[part], coordinateStarts[part + 1]));
    }
    features.push({ tags: dictionary[tagIndices[i]], shape: SHAPES[shapes[i]], parts });
  }
  return features;
}

function compareText(a: string, b: string): number {
  return a === b ? 0 : a < b ? -1 : 1;
}

function compareFeatures(a: Feature, b: Feature): number {
  for (let part = 0; part < a.parts.length && part < b.parts.length; part++) {
    const first = a.parts[part];
    const second = b.parts[part];
    for (let i = 0; i < first.length && i < second.length; i++) {
      if (first[i] !== second[i]) return first[i] - second[i];
    }
    if (first.length !== second.length) return first.length - second.length;
  }
  return (
    a.parts.length - b.parts.length || compareText(a.shape, b.shape) || compareText(a.tags, b.tags)
  );
}

/** The same features give the same bytes, in whatever order and under whatever ids they came. */
export function encodeShard({ features, isOffshore }: Shard): Uint8Array {
  const packer = new FeaturePacker();
  for (const feature of features.toSorted(compareFeatures)) packer.add(feature.tags, feature);
  const packed = packer.finish();

  const dictionaryOf = (id: number, values: readonly string[], data: Int32Array): arrow.Vector =>
    arrow.makeVector({
      type: new arrow.Dictionary(new arrow.Utf8(), new arrow.Int32(), id),
      dictionary: arrow.vectorFromArray(values, new arrow.Utf8()),
      data,
    });
  const paths = listsOf(arrow.makeVector(packed.coordinates), packed.coordinateStarts);
  return encodeTable(
    {
      tags: dictionaryOf(0, packed.dictionary, packed.tagIndices),
      shape: dictionaryOf(1, SHAPES, packed.shapes),
      parts: listsOf(paths, packed.partStarts),
    },
    { offshore: String(isOffshore) },
  );
}

export function decodeShard(bytes: Uint8Array): Shard {
  const table = decodeTable(bytes);
  const isOffshore = table.schema.metadata.get('offshore') === 'true';
  if (table.numRows === 0) return { features: [], isOffshore };

  const [tags, shapes, parts] = table.data[0].children;
  const [paths] = parts.children;
  const features = unpackFeatures({
    dictionary: tags.dictionary?.toArray() as string[],
    tagIndices: tags.values as Int32Array,
    shapes: (shapes.values as Int32Array).subarray(0, table.numRows),
    partStarts: parts.valueOffsets as Int32Array,
    coordinateStarts: paths.valueOffsets as Int32Array,
    coordinates: paths.children[0].values as Int32Array,
  });
  return { features, isOffshore };
}
