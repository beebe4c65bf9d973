/** TensorFlow kernels that TensorFlow.js has no op for, and would build from several slow ones. */
import * as tf from '@tensorflow/tfjs';

interface NativeBackend {
  binding: Record<'TF_ATTR_TYPE' | 'TF_ATTR_FLOAT' | 'TF_ATTR_BOOL' | 'TF_FLOAT', number>;
  executeMultipleOutputs(
    name: string,
    attributes: object[],
    inputs: tf.Tensor[],
    outputs: number,
  ): tf.Tensor[];
}

const backend = (): NativeBackend => tf.backend() as unknown as NativeBackend;

function floatType(name: string): object {
  const { TF_ATTR_TYPE: type, TF_FLOAT: value } = backend().binding;
  return { name, type, value };
}

function native(name: string, ...inputs: tf.Tensor[]): tf.Tensor {
  return backend().executeMultipleOutputs(name, [floatType('T')], inputs, 1)[0];
}

/** relu(x + bias), with the bias along the last axis; or relu(x). */
export function biasRelu<T extends tf.Tensor>(x: T, ...bias: [] | [tf.Tensor]): T {
  return tf.customGrad((...args) => {
    const y = tf.tidy(() => native('Relu', bias.length > 0 ? native('BiasAdd', x, ...bias) : x));
    (args.at(-1) as tf.GradSaveFunc)([y]);
    return {
      value: y as T,
      gradFunc: (dy: tf.Tensor, [output]: tf.Tensor[]): tf.Tensor[] => {
        const dx = native('ReluGrad', dy, output);
        return [dx, ...bias.map(() => native('BiasAddGrad', dx))];
      },
    };
  })(x, ...bias);
}

const NORM_EPSILON = 1e-5;

function nativeNorm(
  name: string,
  inputs: tf.Tensor[],
  outputs: number,
  isTraining: boolean,
): tf.Tensor[] {
  const { TF_ATTR_FLOAT, TF_ATTR_BOOL } = backend().binding;
  const attributes = [
    floatType('T'),
    floatType('U'),
    { name: 'epsilon', type: TF_ATTR_FLOAT, value: NORM_EPSILON },
    { name: 'is_training', type: TF_ATTR_BOOL, value: isTraining },
  ];
  return backend().executeMultipleOutputs(name, attributes, inputs, outputs);
}

export type NormParameters = [scale: tf.Tensor, shift: tf.Tensor, ...statistics: tf.Tensor[]];

/** Normalises each channel by the mean and variance given. It has no gradient. */
export function fixedNorm(x: tf.Tensor4D, parameters: NormParameters): tf.Tensor4D {
  return nativeNorm('FusedBatchNormV3', [x, ...parameters], 6, false)[0] as tf.Tensor4D;
}

/** Normalises each channel by its own mean and variance in the batch, and reports those two. */
export function batchNorm(
  x: tf.Tensor4D,
  [scale, shift, ...unused]: NormParameters,
  observe: (statistics: Float32Array[]) => void,
): tf.Tensor4D {
  return tf.customGrad((...args) => {
    const inputs = [x, scale, shift, ...unused];
    const [y, mean, variance, ...reserved] = nativeNorm('FusedBatchNormV3', inputs, 6, true);
    observe([mean, variance].map((tensor) => tensor.dataSync<'float32'>()));
    (args.at(-1) as tf.GradSaveFunc)([x, scale, ...reserved]);
    return {
      value: y as tf.Tensor4D,
      gradFunc: (dy: tf.Tensor, saved: tf.Tensor[]): tf.Tensor[] => {
        const outputs = nativeNorm('FusedBatchNormGradV3', [dy, ...saved], 5, true);
        tf.dispose(outputs.slice(3));
        return outputs.slice(0, 3);
      },
    };
  })(x, scale, shift);
}
