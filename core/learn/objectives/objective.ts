import type * as tf from '@tensorflow/tfjs';
import type { Random } from '../../random.js';
import type { Input } from '../images.js';
import type { Network } from '../network.js';
import type { Example } from '../sample.js';

/** What an objective has to work with in one step. */
export interface Lesson {
  network: Network;
  batch: readonly Example[];
  random: Random;
  /** Shows windows to the encoder. */
  see: (windows: readonly Example[]) => { input: Input; vectors: tf.Tensor2D };
}

/** Given all the training windows, the loss on a batch of them. */
export type Objective = (examples: readonly Example[]) => (lesson: Lesson) => tf.Scalar;
