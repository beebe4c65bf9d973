/** The layers that encoders and objectives are made of. Each asks for its parameters by name. */
import * as tf from '@tensorflow/tfjs';
import type { Input } from './images.js';
import { kernels } from './kernels/index.js';
import { isStatistic, type Layout, type Parameter } from './parameters.js';

/** Images in, one vector of that many dimensions for each out. */
export type Encoder = (network: Network, input: Input, dimensions: number) => tf.Tensor2D;

type Activation = 'relu' | 'selu';

type Observer = (name: string, statistic: tf.Tensor) => void;

interface Convolution {
  size: number;
  channels: number;
  stride?: number;
  padding?: 'same' | 'valid';
}

export class Network {
  constructor(
    private readonly fetch: (parameter: Parameter) => tf.Tensor,
    /** While training: is told what each running statistic was in this batch. */
    private readonly observe?: Observer,
  ) {}

  dense(name: string, x: tf.Tensor2D, width: number, activation?: Activation): tf.Tensor2D {
    const weight = this.weight(name, [x.shape[1], width], activation);
    return this.activate(name, tf.matMul<tf.Tensor2D>(x, weight), activation);
  }

  /** A convolution, its bias and its activation. */
  conv(name: string, x: tf.Tensor4D, shape: Convolution, activation?: Activation): tf.Tensor4D {
    return this.activate(name, this.filter(name, x, shape, activation), activation);
  }

  /** A convolution of the images' 2 × 2 patches, its bias and a ReLU. */
  patches(name: string, input: Input, channels: number): tf.Tensor4D {
    const weight = this.weight(name, [2, 2, input.channels, channels]) as tf.Tensor4D;
    return this.activate(name, kernels().filterPatches(input, weight), 'relu');
  }

  /** A convolution alone. */
  filter(name: string, x: tf.Tensor4D, shape: Convolution, next?: Activation): tf.Tensor4D {
    const { size, channels, stride = 1, padding = 'same' } = shape;
    const weight = this.weight(name, [size, size, x.shape[3], channels], next);
    return tf.conv2d(x, weight as tf.Tensor4D, stride, padding);
  }

  /** Batch normalisation. `gain` is the scale that it starts with. */
  norm(name: string, x: tf.Tensor4D, gain = 1): tf.Tensor4D {
    const part = (part: string, start: number): tf.Tensor =>
      this.fetch({ name: `${name}.${part}`, shape: [x.shape[3]], start });
    const parameters = {
      scale: part('weight', gain),
      shift: part('bias', 0),
      mean: part('running_mean', 0),
      variance: part('running_var', 1),
    };
    const { observe } = this;
    if (!observe) return kernels().fixedNorm(x, parameters);
    return kernels().batchNorm(x, parameters, (mean, variance) => {
      observe(`${name}.running_mean`, mean);
      observe(`${name}.running_var`, variance);
    });
  }

  /** He's initialisation, or LeCun's before a SELU. */
  private weight(name: string, shape: number[], activation?: Activation): tf.Tensor {
    const fanIn = tf.util.sizeFromShape(shape.slice(0, -1));
    const spread = Math.sqrt((activation === 'selu' ? 1 : 2) / fanIn);
    return this.fetch({ name: `${name}.weight`, shape, spread });
  }

  private activate<T extends tf.Tensor>(name: string, x: T, activation?: Activation): T {
    const bias = this.fetch({ name: `${name}.bias`, shape: x.shape.slice(-1) });
    if (activation === 'relu') return kernels().relu(x, bias);
    return activation === 'selu' ? tf.selu(tf.add<T>(x, bias)) : tf.add<T>(x, bias);
  }
}

/** Learns a network's parameters by running it once. The running statistics come last. */
export function traceLayout(run: (network: Network) => unknown): Layout {
  const asked = new Map<string, Parameter>();
  tf.tidy(() => {
    run(
      new Network((parameter) => {
        asked.set(parameter.name, parameter);
        return tf.zeros(parameter.shape);
      }),
    );
  });
  return [...asked.values()].sort((a, b) => +isStatistic(a) - +isStatistic(b));
}

/** The network whose parameters lie in one flat tensor. */
export function networkOf(layout: Layout, flat: tf.Tensor, observe?: Observer): Network {
  const pieces = tf.split(
    flat,
    layout.map(({ shape }) => tf.util.sizeFromShape(shape)),
  );
  const tensors = Object.fromEntries(
    layout.map(({ name, shape }, i) => [
      name,
      shape.length > 1 ? tf.reshape(pieces[i], shape) : pieces[i],
    ]),
  );
  return new Network(({ name }) => tensors[name], observe);
}
