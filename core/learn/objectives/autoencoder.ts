/** Redraws the image from its vector, with the mirror of the `funnel` encoder. */
import * as tf from '@tensorflow/tfjs';
import { MODULES } from '../encoders/plain.js';
import type { Objective } from './objective.js';

export const autoencoder: Objective =
  () =>
  ({ network, batch, see }) => {
    const { input, vectors } = see(batch);
    const images = input.images();
    const side = images.shape[1] >> MODULES.length;
    const [deepest, ...rest] = MODULES.toReversed();
    const seed = network.dense('decoder.seed', vectors, side * side * deepest, 'selu');
    const redrawn = [...rest, images.shape[3]].reduce(
      (x, channels, i) =>
        network.conv(
          `decoder.conv${i}`,
          tf.image.resizeNearestNeighbor(x, [2 * x.shape[1], 2 * x.shape[2]]),
          { size: 3, channels },
          i < rest.length ? 'selu' : undefined,
        ),
      tf.reshape<tf.Rank.R4>(seed, [batch.length, side, side, deepest]),
    );
    return tf.mean(tf.squaredDifference(redrawn, images));
  };
