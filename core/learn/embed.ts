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

interface Showing {
  orientations?: readonly number[];
  /** Cuts each batch into this many, to spare the device's memory. */
  parts?: number;
}

export async function embedImages(
  recipe: Recipe,
  { layout, values }: Weights,
  images: readonly Image[],
  { orientations = [], parts = 1 }: Showing = {},
): Promise<Embedded[]> {
  if (images.length === 0) return [];
  const knowsLabels = layout.some(({ name }) => name === 'labels.weight');
  const size = Math.ceil(BATCH[recipe.profile] / parts);
  const outputs = tf.tidy(() => {
    const network = networkOf(layout, tf.tensor1d(values));
    const batches = chunked(images, size).map((batch, i) =>
      tf.tidy(() =>
        encode(recipe, network, toInput(recipe.profile, batch, orientations.slice(i * size))),
      ),
    );
    const vectors = tf.concat(batches);
    const chances = knowsLabels
      ? tf.sigmoid(labelLogits(network, vectors))
      : tf.fill<tf.Rank.R2>([images.length, LABELS.length], NaN);
    return [vectors, chances];
  });
  const [vectors, labels] = await Promise.all(
    outputs.map(async (tensor) => ({
      values: await tensor.data<'float32'>(),
      width: tensor.shape[1],
    })),
  );
  tf.dispose(outputs);
  return images.map((_, i) => ({ vector: rowOf(vectors, i), labels: rowOf(labels, i) }));
}

/**
 * Each image's vector and label probabilities, as a table.
 *
 * Results vary in the last bits with the batch and the device. An image found in an `earlier` table
 * of the same model is therefore copied, not computed: an unchanged window keeps exactly its vector.
 */
export async function vectorColumns(
  recipe: Recipe,
  weights: Weights,
  images: readonly Image[],
  {
    earlier = [],
    isTurned,
    parts,
  }: { earlier?: readonly arrow.Table[]; isTurned?: boolean; parts?: number } = {},
): Promise<Columns> {
  const known = new Map(earlier.flatMap((table) => [...rowsOf(table)]));
  const digests = images.map(digestOf);
  const unknown = new Map(
    digests.flatMap((digest, i) => (known.has(digest) ? [] : [[digest, images[i]]])),
  );
  const turnOf = (digest: string): number => TURNS[Math.floor(TURNS.length * seeded(digest)())];
  const orientations = isTurned ? [...unknown.keys()].map(turnOf) : [];
  const computed = await embedImages(recipe, weights, [...unknown.values()], {
    orientations,
    parts,
  });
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
