import * as tf from '@tensorflow/tfjs';
import type * as arrow from 'apache-arrow';
import { chunked } from '../collections.js';
import { LABELS } from '../map/labels.js';
import type { Raster } from '../map/raster.js';
import { columnOf, type Columns, fixedLists, matrixOf, rowOf, texts } from '../store/arrow.js';
import { sha256 } from '../store/objects.js';
import { encode, toInput } from './encoder.js';
import { unflatten, type Weights } from './parameters.js';

const BATCH = 32;

interface Embedded {
  vector: Float32Array;
  labels: Float32Array;
}

const digestOf = (raster: Raster): string => sha256(raster).slice(0, 32);

function* rowsOf(table: arrow.Table): Iterable<[string, Embedded]> {
  const vectors = matrixOf(table, 'vector');
  const labels = matrixOf(table, 'labels');
  for (const [row, digest] of columnOf<string>(table, 'digest').entries()) {
    yield [digest, { vector: rowOf(vectors, row), labels: rowOf(labels, row) }];
  }
}

/**
 * Each raster's vector and label probabilities.
 *
 * Results vary in the last bits with the batch and the device. A raster found in an `earlier` table
 * of the same model is therefore copied, not computed: an unchanged window keeps exactly its vector.
 */
export function embedRasters(
  { layout, values }: Weights,
  rasters: readonly Raster[],
  earlier: readonly arrow.Table[] = [],
): Columns {
  const known = new Map(earlier.flatMap((table) => [...rowsOf(table)]));
  const digests = rasters.map(digestOf);
  const unknown = new Map(
    digests.flatMap((digest, i) => (known.has(digest) ? [] : [[digest, rasters[i]]])),
  );

  tf.tidy(() => {
    const parameters = unflatten(layout, tf.tensor1d(values));
    for (const batch of chunked([...unknown], BATCH)) {
      tf.tidy(() => {
        const encoded = encode(parameters, toInput(batch.map(([, raster]) => raster)));
        const [vectors, labels] = [encoded.vectors, tf.sigmoid(encoded.labelLogits)].map(
          (tensor) => ({
            values: tensor.dataSync<'float32'>(),
            width: tensor.shape[1],
          }),
        );
        batch.forEach(([digest], i) =>
          known.set(digest, { vector: rowOf(vectors, i), labels: rowOf(labels, i) }),
        );
      });
    }
  });

  const rows = digests.flatMap((digest) => known.get(digest) ?? []);
  const stack = (name: keyof Embedded, width: number): arrow.Vector => {
    const values = new Float32Array(rows.length * width);
    rows.forEach((row, i) => {
      values.set(row[name], i * width);
    });
    return fixedLists({ values, width });
  };
  return {
    digest: texts(digests),
    vector: stack('vector', rows[0].vector.length),
    labels: stack('labels', LABELS.length),
  };
}
