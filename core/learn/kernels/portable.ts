/** The kernels in operations that every backend has. */
import * as tf from '@tensorflow/tfjs';
import type { Input } from '../images.js';

export const NORM_EPSILON = 1e-5;

type NormParameters = Record<'scale' | 'shift' | 'mean' | 'variance', tf.Tensor>;

export interface Kernels {
  /** relu(x + bias), with the bias along the last axis; or relu(x). */
  relu<T extends tf.Tensor>(x: T, bias?: tf.Tensor): T;
  /** Normalises each channel by the mean and variance given. It has no gradient. */
  fixedNorm(x: tf.Tensor4D, parameters: NormParameters): tf.Tensor4D;
  /** Normalises each channel by its own mean and variance in the batch, and reports those two. */
  batchNorm(
    x: tf.Tensor4D,
    parameters: NormParameters,
    observe: (mean: tf.Tensor, unbiasedVariance: tf.Tensor) => void,
  ): tf.Tensor4D;
  /** Convolves the images with a 2 × 2 filter at a stride of 2. */
  filterPatches(input: Input, filter: tf.Tensor4D): tf.Tensor4D;
}

const PIXELS = [0, 1, 2];

export const portable: Kernels = {
  relu: (x, bias) => tf.relu(bias ? tf.add<typeof x>(x, bias) : x),

  fixedNorm: (x, { scale, shift, mean, variance }) =>
    tf.batchNorm(
      x,
      mean as tf.Tensor1D,
      variance as tf.Tensor1D,
      shift as tf.Tensor1D,
      scale as tf.Tensor1D,
      NORM_EPSILON,
    ),

  // Left to autodiff, every intermediate map would be kept for the backward pass.
  batchNorm: (x, { scale, shift }, observe) =>
    tf.customGrad((...args) => {
      const count = x.size / scale.size;
      const mean = tf.mean(x, PIXELS);
      const variance = tf.tidy(() => tf.mean(tf.squaredDifference(x, mean), PIXELS));
      observe(mean, tf.mul(variance, count / Math.max(1, count - 1)));
      const precision = tf.rsqrt(tf.add(variance, NORM_EPSILON));
      const standard = tf.tidy(() => tf.mul(tf.sub(x, mean), precision));
      (args.at(-1) as tf.GradSaveFunc)([standard, tf.mul(scale, precision)]);
      return {
        value: tf.add<tf.Tensor4D>(tf.mul(standard, scale), shift),
        gradFunc: (dy: tf.Tensor, [standard, gain]: tf.Tensor[]): tf.Tensor[] =>
          tf.tidy(() => {
            const dShift = tf.sum(dy, PIXELS);
            const dScale = tf.sum(tf.mul(dy, standard), PIXELS);
            const shared = tf.add(tf.mul(standard, tf.div(dScale, count)), tf.div(dShift, count));
            return [tf.mul(tf.sub(dy, shared), gain), dScale, dShift];
          }),
      };
    })(x, scale, shift),

  filterPatches: (input, filter) => tf.conv2d(input.images(), filter, 2, 'valid'),
};
