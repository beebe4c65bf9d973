/** TensorFlow kernels that TensorFlow.js has no op for, and would build from several slow ones. */
import * as tf from '@tensorflow/tfjs';

interface NativeBackend {
  binding: { TF_ATTR_TYPE: number; TF_FLOAT: number };
  executeSingleOutput(name: string, attributes: object[], inputs: tf.Tensor[]): tf.Tensor;
}

function native(name: string, ...inputs: tf.Tensor[]): tf.Tensor {
  const backend = tf.backend() as unknown as NativeBackend;
  const { TF_ATTR_TYPE: type, TF_FLOAT: value } = backend.binding;
  return backend.executeSingleOutput(name, [{ name: 'T', type, value }], inputs);
}

/** relu(x + bias), with the bias along the last axis. */
export function biasRelu<T extends tf.Tensor>(x: T, bias: tf.Tensor): T {
  return tf.customGrad((...args) => {
    const y = tf.tidy(() => native('Relu', native('BiasAdd', x, bias)));
    (args[2] as tf.GradSaveFunc)([y]);
    return {
      value: y as T,
      gradFunc: (dy: tf.Tensor, [output]: tf.Tensor[]): tf.Tensor[] => {
        const dx = native('ReluGrad', dy, output);
        return [dx, native('BiasAddGrad', dx)];
      },
    };
  })(x, bias);
}
