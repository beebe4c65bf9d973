/** TensorFlow kernels that TensorFlow.js has no op for, and would build from several slow ones. */
import * as tf from '@tensorflow/tfjs';
import { LAYERS, RASTER_SIZE } from '../../map/raster.js';
import { type Kernels, NORM_EPSILON, portable } from './portable.js';

type Constant = `TF_${'ATTR_TYPE' | 'ATTR_FLOAT' | 'ATTR_BOOL' | 'FLOAT' | 'INT32' | 'INT64'}`;

interface NativeBackend extends tf.KernelBackend {
  isUsingGpuDevice: boolean;
  binding: Record<Constant, number> & {
    createTensor(shape: number[], type: number, values: Int32Array): number;
  };
  executeMultipleOutputs(
    name: string,
    attributes: object[],
    inputs: tf.Tensor[],
    outputs: number,
  ): tf.Tensor[];
  createOutputTensor(metadata: { id: number; shape: number[]; dtype: number }): tf.Tensor;
}

const backend = (): NativeBackend => tf.backend() as NativeBackend;

export const isOnNativeCpu = (): boolean => !backend().isUsingGpuDevice;

type Attributes = Record<string, boolean | number | Constant>;

/** Runs a kernel of libtensorflow on floats. A string among the attributes names a type. */
function run(name: string, inputs: tf.Tensor[], given: Attributes = {}, outputs = 1): tf.Tensor[] {
  const { binding } = backend();
  const attributes = Object.entries<Attributes[string]>({ T: 'TF_FLOAT', ...given }).map(
    ([name, value]) =>
      typeof value === 'string'
        ? { name, type: binding.TF_ATTR_TYPE, value: binding[value] }
        : {
            name,
            type: typeof value === 'number' ? binding.TF_ATTR_FLOAT : binding.TF_ATTR_BOOL,
            value,
          },
  );
  return backend().executeMultipleOutputs(name, attributes, inputs, outputs);
}

const norm = (isTraining: boolean): Attributes => ({
  U: 'TF_FLOAT',
  epsilon: NORM_EPSILON,
  is_training: isTraining,
});

export const native: Kernels = {
  ...portable,

  relu: (x, bias) =>
    tf.customGrad((...args) => {
      const [y] = tf.tidy(() => run('Relu', bias ? run('BiasAdd', [x, bias]) : [x]));
      (args.at(-1) as tf.GradSaveFunc)([y]);
      return {
        value: y as typeof x,
        gradFunc: (dy: tf.Tensor, [output]: tf.Tensor[]): tf.Tensor[] => {
          const dx = run('ReluGrad', [dy, output]);
          return bias ? [...dx, ...run('BiasAddGrad', dx)] : dx;
        },
      };
    })(...(bias ? [x, bias] : [x])),

  fixedNorm: (x, { scale, shift, mean, variance }) =>
    run('FusedBatchNormV3', [x, scale, shift, mean, variance], norm(false), 6)[0] as tf.Tensor4D,

  batchNorm: (x, { scale, shift, ...unused }, observe) =>
    tf.customGrad((...args) => {
      const inputs = [x, scale, shift, unused.mean, unused.variance];
      const [y, mean, variance, ...reserved] = run('FusedBatchNormV3', inputs, norm(true), 6);
      observe(mean, variance);
      (args.at(-1) as tf.GradSaveFunc)([x, scale, ...reserved]);
      return {
        value: y as tf.Tensor4D,
        gradFunc: (dy: tf.Tensor, saved: tf.Tensor[]): tf.Tensor[] => {
          const outputs = run('FusedBatchNormGradV3', [dy, ...saved], norm(true), 5);
          tf.dispose(outputs.slice(3));
          return outputs.slice(0, 3);
        },
      };
    })(x, scale, shift),
};

/** TensorFlow.js has no 64-bit integers, so they go in as halves and pass for 32-bit ones. */
function longs(values: number[]): tf.Tensor {
  const { binding } = backend();
  const shape = [values.length];
  const halves = new Int32Array(BigInt64Array.from(values, BigInt).buffer);
  const id = binding.createTensor(shape, binding.TF_INT64, halves);
  return backend().createOutputTensor({ id, shape, dtype: binding.TF_INT32 });
}

const SIDE = RASTER_SIZE / 2;
const PATCH = 4 * LAYERS.length;

/**
 * Patches do not overlap, so the convolution is a product of [patch, place in it] with the filter.
 * Even in Tokyo, 96% of that matrix is zero, and a CPU gains by never laying it out.
 */
export const sparsePatches: Kernels['filterPatches'] = (input, filter) => {
  if (!input.lit) return portable.filterPatches(input, filter);
  const { places, values } = input.lit;
  const entries = new Int32Array(places.length);
  for (let i = 0; i < places.length; i += 2) {
    const row = (places[i] / RASTER_SIZE) | 0;
    const column = places[i] % RASTER_SIZE;
    entries[i] = (row >> 1) * SIDE + (column >> 1);
    entries[i + 1] = (2 * (row & 1) + (column & 1)) * LAYERS.length + places[i + 1];
  }
  const patches = [
    tf.tensor2d(entries, [values.length, 2], 'int32'),
    tf.tensor1d(values),
    longs([input.count * SIDE * SIDE, PATCH]),
  ];
  const multiply = (operands: tf.Tensor[], isTransposed: boolean): tf.Tensor =>
    run('SparseTensorDenseMatMul', operands, { Tindices: 'TF_INT32', adjoint_a: isTransposed })[0];

  const product = tf.customGrad((weights, save) => {
    (save as tf.GradSaveFunc)(patches);
    return {
      value: multiply([...patches, weights as tf.Tensor], false),
      gradFunc: (dy: tf.Tensor, saved: tf.Tensor[]): tf.Tensor => multiply([...saved, dy], true),
    };
  })(tf.reshape(filter, [PATCH, -1]));
  return tf.reshape(product, [input.count, SIDE, SIDE, -1]);
};
