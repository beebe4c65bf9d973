/** Jean et al.'s triplet loss: a window should lie nearer to its neighbour than to a stranger. */
import * as tf from '@tensorflow/tfjs';
import { PointIndex } from '../../map/point-index.js';
import type { Example } from '../sample.js';
import type { Objective } from './objective.js';

/** The two rings of lattice cells around the anchor. */
const NEIGHBOUR_METRES = 750;
const MARGIN = 1;
const LENGTH_PENALTY = 0.01;

/** The small term keeps the gradient finite where two vectors are equal. */
const lengths = (x: tf.Tensor): tf.Tensor => tf.sqrt(tf.add(tf.sum(tf.square(x), 1), 1e-8));

export const tile2vec: Objective = (examples) => {
  const index = new PointIndex(examples);
  return ({ batch, random, see }) => {
    const any = <T>(items: readonly T[]): T => items[Math.floor(random() * items.length)];
    // A sparse sample may leave a window alone, so the search widens until it finds another.
    const neighbourOf = (anchor: Example, metres = NEIGHBOUR_METRES): Example => {
      const others = index.within(anchor, metres).filter((near) => examples[near.index] !== anchor);
      if (others.length > 0) return examples[any(others).index];
      return metres < 64 * NEIGHBOUR_METRES ? neighbourOf(anchor, 2 * metres) : anchor;
    };
    const { vectors } = see([
      ...batch,
      ...batch.map((anchor) => neighbourOf(anchor)),
      ...batch.map(() => any(examples)),
    ]);
    const [anchors, near, far] = tf.split(vectors, 3);
    const lead = tf.sub(lengths(tf.sub(anchors, far)), lengths(tf.sub(anchors, near)));
    const triplet = tf.mean(tf.relu(tf.sub(MARGIN, lead)));
    return tf.add(triplet, tf.mul(tf.mean(lengths(vectors)), LENGTH_PENALTY));
  };
};
