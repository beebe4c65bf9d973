/** He et al.'s residual networks, with torchvision's names and strides, and the paper's SELU layer. */
import * as tf from '@tensorflow/tfjs';
import { kernels } from '../kernels/index.js';
import type { Encoder, Network } from '../network.js';

type Maps = tf.Tensor4D;
type Filter = [size: number, channels: number, stride: number];
type Block = (width: number, stride: number) => Filter[];

const relu = (x: Maps): Maps => kernels().relu(x);

const basic: Block = (width, stride) => [
  [3, width, stride],
  [3, width, 1],
];
const bottleneck: Block = (width, stride) => [
  [1, width, 1],
  [3, width, stride],
  [1, 4 * width, 1],
];

/** PyTorch pads both sides alike, where TensorFlow's `same` with a stride favours the far side. */
function padded(x: Maps, size: number): Maps {
  const margin: [number, number] = [size >> 1, size >> 1];
  return size === 1 ? x : tf.pad(x, [[0, 0], margin, margin, [0, 0]]);
}

function convolve(network: Network, name: string, x: Maps, [size, channels, stride]: Filter): Maps {
  return stride === 1
    ? network.filter(name, x, { size, channels })
    : network.filter(name, padded(x, size), { size, channels, stride, padding: 'valid' });
}

function residual(network: Network, name: string, input: Maps, filters: Filter[]): Maps {
  const branch = filters.reduce((x, filter, i) => {
    const filtered = convolve(network, `${name}.conv${i + 1}`, i > 0 ? relu(x) : x, filter);
    // A block starts as the identity, which lets a deep network learn from its first steps.
    return network.norm(`${name}.bn${i + 1}`, filtered, i === filters.length - 1 ? 0 : 1);
  }, input);
  if (tf.util.arraysEqual(branch.shape, input.shape)) return relu(tf.add<Maps>(branch, input));

  const stride = Math.max(...filters.map(([, , stride]) => stride));
  const shortcut = convolve(network, `${name}.downsample.0`, input, [1, branch.shape[3], stride]);
  return relu(tf.add<Maps>(branch, network.norm(`${name}.downsample.1`, shortcut)));
}

const resnet =
  (block: Block, ...depths: number[]): Encoder =>
  (network, { images }, dimensions) => {
    let x = tf.tidy(() => {
      const stem = relu(network.norm('bn1', convolve(network, 'conv1', images(), [7, 64, 2])));
      return tf.maxPool(padded(stem, 3), 3, 2, 'valid');
    }); // [batch, 56, 56, 64]
    depths.forEach((depth, stage) => {
      for (let i = 0; i < depth; i++) {
        const filters = block(64 << stage, stage > 0 && i === 0 ? 2 : 1);
        x = tf.tidy(() => residual(network, `layer${stage + 1}.${i}`, x, filters));
      }
    }); // [batch, 7, 7, 512 or 2048]
    return network.dense('embedding', tf.mean<tf.Tensor2D>(x, [1, 2]), dimensions, 'selu');
  };

export const RESNETS = {
  resnet18: resnet(basic, 2, 2, 2, 2),
  resnet50: resnet(bottleneck, 3, 4, 6, 3),
  resnet101: resnet(bottleneck, 3, 4, 23, 3),
  resnet152: resnet(bottleneck, 3, 8, 36, 3),
};
