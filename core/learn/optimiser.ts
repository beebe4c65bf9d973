import * as tf from '@tensorflow/tfjs';

/** The weights, and Adam's running means of their gradients and squared gradients. */
export type AdamState<Values = tf.Tensor> = Record<'weights' | 'mean' | 'variance', Values>;

const MEAN_DECAY = 0.9;
const EPSILON = 1e-8;

export const blend = (average: tf.Tensor, latest: tf.Tensor, decay: number): tf.Tensor =>
  tf.tidy(() => tf.add(tf.mul(average, decay), tf.mul(latest, 1 - decay)));

export function adamStep(
  state: AdamState,
  gradient: tf.Tensor,
  { step, rate, varianceDecay }: Record<'step' | 'rate' | 'varianceDecay', number>,
): AdamState {
  const mean = blend(state.mean, gradient, MEAN_DECAY);
  const variance = blend(state.variance, tf.square(gradient), varianceDecay);
  const unbiasing = Math.sqrt(1 - varianceDecay ** (step + 1)) / (1 - MEAN_DECAY ** (step + 1));
  const direction = tf.tidy(() => tf.div(mean, tf.add(tf.sqrt(variance), EPSILON)));
  return { weights: tf.sub(state.weights, tf.mul(direction, rate * unbiasing)), mean, variance };
}
