/** The `fast` profile's encoder. */
import * as tf from '@tensorflow/tfjs';
import type { Encoder } from '../network.js';

/** Each convolution halves the image: 64 → 32 → 16 → 8 → 4 pixels a side. */
const [PATCH_CHANNELS, ...CHANNELS] = [32, 48, 96, 96];
const HIDDEN = 256;

export const compact: Encoder = (network, input, dimensions) => {
  const x = CHANNELS.reduce(
    (x, channels, i) => network.conv(`conv${i + 1}`, x, { size: 3, channels, stride: 2 }, 'relu'),
    network.patches('conv0', input, PATCH_CHANNELS),
  ); // [batch, 4, 4, 96]

  const { ink } = input;
  // How much of each layer there is skips the convolutions, where one faint pixel would drown.
  const amounts = ink ? [tf.tanh(tf.mul(ink, 8)), tf.mul(tf.log1p(tf.mul(ink, 4)), 0.5)] : [];
  const pooled = tf.concat([tf.mean(x, [1, 2]), tf.max(x, [1, 2]), ...amounts], 1) as tf.Tensor2D;

  return network.dense('embedding', network.dense('hidden', pooled, HIDDEN, 'relu'), dimensions);
};
