/** The layers that encoders and objectives are made of. Each asks for its parameters by name. */
import * as tf from '@tensorflow/tfjs';
import type { Input } from './images.js';
import { batchNorm, biasRelu, fixedNorm, type NormParameters } from './kernels.js';
import { isStatistic, type Layout, type Parameter } from './parameters.js';

/** Images in, one vector of that many dimensions for each out. */
export type Encoder = (network: Network, input: Input, dimensions: number) => tf.Tensor2D;

type Activation = 'relu' | 'selu';

interface Convolution {
  size: number;
  channels: number;
  stride?: number;
  padding?: 'same' | 'valid';
}

export class Network {
  /** While training: what the running statistics were in this batch, by their names. */
  readonly observed = new Map<string, Float32Array>();

  constructor(
    private readonly fetch: (parameter: Parameter) => tf.Tensor,
    private readonly isTraining = false,
  ) {}

  dense(name: string, x: tf.Tensor2D, width: number, activation?: Activation): tf.Tensor2D {
    const weight = this.weight(name, [x.shape[1], width], activation);
    return this.activate(name, tf.matMul<tf.Tensor2D>(x, weight), activation);
  }

  /** A convolution, its bias and its activation. */
  conv(name: string, x: tf.Tensor4D, shape: Convolution, activation?: Activation): tf.Tensor4D {
    return this.activate(name, this.filter(name, x, shape, activation), activation);
  }

  /** A convolution alone. */
  filter(name: string, x: tf.Tensor4D, shape: Convolution, next?: Activation): tf.Tensor4D {
    const { size, channels, stride = 1, padding = 'same' } = shape;
    const weight = this.weight(name, [size, size, x.shape[3], channels], next);
    return tf.conv2d(x, weight as tf.Tensor4D, stride, padding);
  }

  /** Batch normalisation. `gain` is the scale that it starts with. */
  norm(name: string, x: tf.Tensor4D, gain = 1): tf.Tensor4D {
    const starts = { weight: gain, bias: 0, running_mean: 0, running_var: 1 };
    const parameters = Object.entries(starts).map(([part, start]) =>
      this.fetch({ name: `${name}.${part}`, shape: [x.shape[3]], start }),
    ) as NormParameters;
    if (!this.isTraining) return fixedNorm(x, parameters);
    return batchNorm(x, parameters, ([mean, variance]) =>
      this.observed.set(`${name}.running_mean`, mean).set(`${name}.running_var`, variance),
    );
  }

  /** He's initialisation, or LeCun's before a SELU. */
  private weight(name: string, shape: number[], activation?: Activation): tf.Tensor {
    const fanIn = tf.util.sizeFromShape(shape.slice(0, -1));
    const spread = Math.sqrt((activation === 'selu' ? 1 : 2) / fanIn);
    return this.fetch({ name: `${name}.weight`, shape, spread });
  }

  private activate<T extends tf.Tensor>(name: string, x: T, activation?: Activation): T {
    const bias = this.fetch({ name: `${name}.bias`, shape: x.shape.slice(-1) });
    if (activation === 'relu') return biasRelu(x, bias);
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
export function networkOf(layout: Layout, flat: tf.Tensor, isTraining = false): Network {
  const pieces = tf.split(
    flat,
    layout.map(({ shape }) => tf.util.sizeFromShape(shape)),
  );
  const tensors = Object.fromEntries(
    layout.map(({ name, shape }, i) => [name, tf.reshape(pieces[i], shape)]),
  );
  return new Network(({ name }) => tensors[name], isTraining);
}
