import * as tf from '@tensorflow/tfjs';

/** The weights, and Adam's running means of their gradients and squared gradients. */
export type AdamState<Values = tf.Tensor> = Record<'weights' | 'mean' | 'variance', Values>;

const MEAN_DECAY = 0.9;
const VARIANCE_DECAY = 0.99;
const EPSILON = 1e-8;
const WARM_UP_SHARE = 0.15;

/** A linear rise, then half a cosine. It depends on the step alone, so a resumed run rejoins it. */
export function oneCycle(step: number, steps: number): number {
  const progress = (step + 0.5) / steps;
  if (progress < WARM_UP_SHARE) return progress / WARM_UP_SHARE;
  return (1 + Math.cos((Math.PI * (progress - WARM_UP_SHARE)) / (1 - WARM_UP_SHARE))) / 2;
}

export function adamStep(
  state: AdamState,
  gradient: tf.Tensor,
  step: number,
  rate: number,
): AdamState {
  const blend = (average: tf.Tensor, latest: tf.Tensor, decay: number): tf.Tensor =>
    tf.add(tf.mul(average, decay), tf.mul(latest, 1 - decay));
  const mean = blend(state.mean, gradient, MEAN_DECAY);
  const variance = blend(state.variance, tf.square(gradient), VARIANCE_DECAY);
  const unbiasing = Math.sqrt(1 - VARIANCE_DECAY ** (step + 1)) / (1 - MEAN_DECAY ** (step + 1));
  const direction = tf.div(mean, tf.add(tf.sqrt(variance), EPSILON));
  return { weights: tf.sub(state.weights, tf.mul(direction, rate * unbiasing)), mean, variance };
}
