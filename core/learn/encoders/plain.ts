/** The paper's two baselines without shortcuts. */
import * as tf from '@tensorflow/tfjs';
import type { Encoder } from '../network.js';

const flattened = (x: tf.Tensor4D): tf.Tensor2D => tf.reshape(x, [x.shape[0], -1]);
const halved = (x: tf.Tensor4D): tf.Tensor4D => tf.maxPool(x, 2, 2, 'valid');

const CNN_FILTERS = [
  { size: 5, channels: 9 },
  { size: 5, channels: 18 },
  { size: 3, channels: 36 },
];

/** The 7-layer CNN of section III-B; its seventh layer is the objective's. */
export const cnn: Encoder = (network, { images }, dimensions) => {
  const maps = CNN_FILTERS.reduce(
    (x, shape, i) => halved(network.conv(`conv${i}`, x, { ...shape, padding: 'valid' }, 'selu')),
    images(),
  ); // [batch, 25, 25, 36]
  return [1024, 128, dimensions].reduce(
    (x, width, i) => network.dense(`dense${i}`, x, width, 'selu'),
    flattened(maps),
  );
};

/** The channels of the autoencoder's modules, each of which halves the image. */
export const MODULES = [64, 64, 64, 64, 512];

/** The first half of the autoencoder of section V-B2. */
export const funnel: Encoder = (network, { images }, dimensions) => {
  const maps = MODULES.reduce(
    (x, channels, i) => halved(network.conv(`conv${i}`, x, { size: 3, channels }, 'selu')),
    images(),
  ); // [batch, 7, 7, 512]
  // The paper's 7 × 7 convolution covers the whole map, so it is a dense layer.
  return network.dense('embedding', flattened(maps), dimensions, 'selu');
};
