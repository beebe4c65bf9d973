/** The shard format: what every source writes, and all that later stages know of the map. */
import * as arrow from 'apache-arrow';
import { decodeTable, encodeTable, listsOf, texts } from '../store/arrow.js';
import { FeaturePacker, type Features, mergeCanonically, SHAPES } from './features.js';

export interface Shard {
  features: Features;
  /** No coastline comes near, and the tile is open sea. */
  isOffshore: boolean;
}

function dictionaryOf(id: number, values: readonly string[], data: Int32Array): arrow.Vector {
  const type = new arrow.Dictionary(new arrow.Utf8(), new arrow.Int32(), id);
  return arrow.makeVector({ type, dictionary: texts(values), data });
}

/** The same features give the same bytes, in whatever order and under whatever ids they came. */
export function encodeShard(fragments: readonly Features[], isOffshore: boolean): Uint8Array {
  const features = mergeCanonically(fragments);
  const hasCoast = features.dictionary.some((tags) => tags.includes('"natural":"coastline"'));
  const paths = listsOf(arrow.makeVector(features.coordinates), features.coordinateStarts);
  return encodeTable(
    {
      tags: dictionaryOf(0, features.dictionary, features.tagIndices),
      shape: dictionaryOf(1, SHAPES, features.shapes),
      parts: listsOf(paths, features.partStarts),
    },
    { offshore: String(isOffshore && !hasCoast) },
  );
}

export function decodeShard(bytes: Uint8Array): Shard {
  const table = decodeTable(bytes);
  const isOffshore = table.schema.metadata.get('offshore') === 'true';
  if (table.numRows === 0) return { features: new FeaturePacker().finish(), isOffshore };

  const [tags, shapes, parts] = table.data[0].children;
  const [paths] = parts.children;
  const features = {
    dictionary: tags.dictionary?.toArray() as string[],
    tagIndices: tags.values as Int32Array,
    shapes: (shapes.values as Int32Array).subarray(0, table.numRows),
    partStarts: parts.valueOffsets as Int32Array,
    coordinateStarts: paths.valueOffsets as Int32Array,
    coordinates: paths.children[0].values as Int32Array,
  };
  return { features, isOffshore };
}
