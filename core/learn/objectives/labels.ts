import * as tf from '@tensorflow/tfjs';
import { hasLabel, LABELS } from '../../map/labels.js';
import { MEASURES } from '../../map/measures.js';
import type { Network } from '../network.js';
import type { Lesson, Objective } from './objective.js';

export const labelLogits = (network: Network, vectors: tf.Tensor2D): tf.Tensor2D =>
  network.dense('labels', vectors, LABELS.length);

function labelLoss({ network, batch }: Lesson, vectors: tf.Tensor2D): tf.Scalar {
  const truth = batch.map(({ counts }) => LABELS.map((label) => +hasLabel(label, counts)));
  const logits = labelLogits(network, vectors);
  // The cross entropy of a sigmoid, in a quarter of the operations that tf.losses takes.
  return tf.mean(tf.sub(tf.softplus(logits), tf.mul(logits, truth)));
}

/** The paper's multi-label loss, equation 1. */
export const labels: Objective = () => (lesson) =>
  labelLoss(lesson, lesson.see(lesson.batch).vectors);

/** That, plus the squared error of the window's MEASURES. */
export const measures: Objective = () => (lesson) => {
  const { vectors } = lesson.see(lesson.batch);
  const loss = labelLoss(lesson, vectors);
  const truth = tf.tensor(lesson.batch.map((example) => example.measures));
  const predicted = lesson.network.dense('measures', vectors, MEASURES.length);
  return tf.add(loss, tf.mean(tf.squaredDifference(truth, predicted)));
};
