/** The few operations whose best form depends on the device. All else is TensorFlow.js's own. */
import * as tf from '@tensorflow/tfjs';
import { isOnNativeCpu, native, sparsePatches } from './native.js';
import { type Kernels, portable } from './portable.js';

const ON_CPU: Kernels = { ...native, filterPatches: sparsePatches };

export function kernels(): Kernels {
  if (tf.getBackend() !== 'tensorflow') return portable;
  return isOnNativeCpu() ? ON_CPU : native;
}
