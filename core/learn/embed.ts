import * as tf from '@tensorflow/tfjs';
import type * as arrow from 'apache-arrow';
import { chunked } from '../collections.js';
import { LABELS } from '../map/labels.js';
import { seeded } from '../random.js';
import { columnOf, type Columns, fixedLists, matrixOf, rowOf, texts } from '../store/arrow.js';
import { sha256 } from '../store/objects.js';
import { encode } from './encoders/index.js';
import { type Image, toInput, TURNS } from './images.js';
import type { Recipe } from './model.js';
import { networkOf } from './network.js';
import { labelLogits } from './objectives/labels.js';
import type { Weights } from './parameters.js';

const BATCH = { fast: 32, paper: 8 };

export interface Embedded {
  vector: Float32Array;
  /** The chance of each of LABELS; NaN from a model that was not taught them. */
  labels: Float32Array;
}

const digestOf = (image: Image): string => sha256(image).slice(0, 32);

function* rowsOf(table: arrow.Table): Iterable<[string, Embedded]> {
  const vectors = matrixOf(table, 'vector');
  const labels = matrixOf(table, 'labels');
  for (const [row, digest] of columnOf<string>(table, 'digest').entries()) {
    yield [digest, { vector: rowOf(vectors, row), labels: rowOf(labels, row) }];
  }
}

export function embedImages(
  recipe: Recipe,
  { layout, values }: Weights,
  images: readonly Image[],
  orientations: readonly number[] = [],
): Embedded[] {
  const knowsLabels = layout.some(({ name }) => name === 'labels.weight');
  const size = BATCH[recipe.profile];
  const embedded: Embedded[] = [];
  tf.tidy(() => {
    const network = networkOf(layout, tf.tensor1d(values));
    for (const batch of chunked(images, size)) {
      tf.tidy(() => {
        const turns = orientations.slice(embedded.length, embedded.length + size);
        const encoded = encode(recipe, network, toInput(recipe.profile, batch, turns));
        const chances = knowsLabels
          ? tf.sigmoid(labelLogits(network, encoded))
          : tf.fill<tf.Rank.R2>([batch.length, LABELS.length], NaN);
        const [vectors, labels] = [encoded, chances].map((tensor) => ({
          values: tensor.dataSync<'float32'>(),
          width: tensor.shape[1],
        }));
        embedded.push(
          ...batch.map((_, i) => ({ vector: rowOf(vectors, i), labels: rowOf(labels, i) })),
        );
      });
    }
  });
  return embedded;
}

/**
 * Each image's vector and label probabilities, as a table.
 *
 * Results vary in the last bits with the batch and the device. An image found in an `earlier` table
 * of the same model is therefore copied, not computed: an unchanged window keeps exactly its vector.
 */
export function vectorColumns(
  recipe: Recipe,
  weights: Weights,
  images: readonly Image[],
  { earlier = [], isTurned }: { earlier?: readonly arrow.Table[]; isTurned?: boolean } = {},
): Columns {
  const known = new Map(earlier.flatMap((table) => [...rowsOf(table)]));
  const digests = images.map(digestOf);
  const unknown = new Map(
    digests.flatMap((digest, i) => (known.has(digest) ? [] : [[digest, images[i]]])),
  );
  const turnOf = (digest: string): number => TURNS[Math.floor(TURNS.length * seeded(digest)())];
  const turns = isTurned ? [...unknown.keys()].map(turnOf) : [];
  const computed = embedImages(recipe, weights, [...unknown.values()], turns);
  [...unknown.keys()].forEach((digest, i) => known.set(digest, computed[i]));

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
