/** The one trainer: any encoder, any objective, either profile. */
import * as tf from '@tensorflow/tfjs';
import { chunked, sum } from '../collections.js';
import { type Random, seeded, shuffled } from '../random.js';
import { encode } from './encoders/index.js';
import { toInput } from './images.js';
import type { Effort, Recipe } from './model.js';
import { type Network, networkOf, traceLayout } from './network.js';
import { OBJECTIVES } from './objectives/index.js';
import { type AdamState, adamStep, blend } from './optimiser.js';
import { initialWeights, isStatistic, type Layout, type Weights } from './parameters.js';
import { checkFit } from './pretrained.js';
import { PROFILES } from './profiles.js';
import type { Example } from './sample.js';

const STATISTICS_DECAY = 0.9;

/** All that is needed to carry on: the order of batches follows from the seed and the step. */
export interface Checkpoint extends AdamState<Float32Array> {
  step: number;
  losses: number[];
  effort: Effort;
}

export interface Outset {
  checkpoint?: Checkpoint;
  pretrained?: Weights;
  /** A larger batch is taken in parts, whose gradients add up. That bounds the memory. */
  windowsAtOnce?: number;
}

function effortSoFar(): Effort {
  const { user, system } = process.cpuUsage();
  return { seconds: process.uptime(), cpuSeconds: (user + system) / 1e6 };
}

export class Training implements Disposable {
  readonly epochs: number;
  readonly steps: number;
  readonly effort: Effort;
  step: number;
  private readonly method;
  private readonly objective;
  private readonly stepsPerEpoch: number;
  private readonly windowsAtOnce: number;
  private readonly layout: Layout;
  private readonly losses: number[];
  private state: AdamState;
  private order?: { epoch: number; batches: Example[][] };

  constructor(
    private readonly examples: readonly Example[],
    private readonly recipe: Recipe,
    { checkpoint, pretrained, windowsAtOnce }: Outset = {},
  ) {
    this.method = PROFILES[recipe.profile];
    this.objective = OBJECTIVES[recipe.objective ?? this.method.objective](examples);
    this.epochs = recipe.epochs ?? this.method.epochs(examples.length);
    this.stepsPerEpoch = Math.ceil(examples.length / this.method.batch);
    this.steps = this.epochs * this.stepsPerEpoch;
    this.windowsAtOnce = windowsAtOnce ?? this.method.batch;
    this.layout = traceLayout((network) => this.lossOn(network, examples.slice(0, 1), seeded()));
    if (pretrained) checkFit(pretrained.layout, this.layout);

    const weights =
      checkpoint?.weights ??
      initialWeights(this.layout, seeded('weights', recipe.seed), pretrained);
    const moment = (values?: Float32Array): tf.Tensor =>
      tf.tensor1d(values ?? new Float32Array(weights.length));
    this.state = {
      weights: tf.tensor1d(weights),
      mean: moment(checkpoint?.mean),
      variance: moment(checkpoint?.variance),
    };
    this.step = checkpoint?.step ?? 0;
    this.losses = [...(checkpoint?.losses ?? [])];
    this.effort = { seconds: 0, cpuSeconds: 0, ...checkpoint?.effort };
  }

  private lossOn(network: Network, batch: readonly Example[], random: Random): tf.Scalar {
    const { recipe, method } = this;
    return this.objective({
      network,
      batch,
      random,
      see: (windows) => {
        const input = toInput(
          recipe.profile,
          windows.map(({ image }) => image),
          windows.map(() => Math.floor(method.orientations * random())),
        );
        return { images: input.images, vectors: encode(recipe, network, input) };
      },
    });
  }

  /** Learns from the next batch. */
  advance(): void {
    const began = effortSoFar();
    const { step, state: before } = this;
    const rate = this.method.rate((step + 0.5) / this.steps);
    this.state = tf.tidy(() => {
      const { loss, gradient, networks } = this.study(this.batchAt(step));
      this.losses.push(loss);
      const after = adamStep(before, gradient, { ...this.method, step, rate });
      return { ...after, weights: this.withStatistics(after.weights, networks) };
    });
    tf.dispose(before);
    this.step++;
    const ended = effortSoFar();
    this.effort.seconds += ended.seconds - began.seconds;
    this.effort.cpuSeconds += ended.cpuSeconds - began.cpuSeconds;
  }

  private study(batch: Example[]): { loss: number; gradient: tf.Tensor; networks: Network[] } {
    const random = seeded('orientations', this.recipe.seed, this.step);
    const networks: Network[] = [];
    const parts = chunked(batch, this.windowsAtOnce).map((part, i) =>
      tf.valueAndGrad((flat) => {
        networks[i] = networkOf(this.layout, flat, true);
        return tf.mul(this.lossOn(networks[i], part, random), part.length / batch.length);
      })(this.state.weights),
    );
    return {
      loss: sum(parts.map(({ value }) => value.dataSync()[0])),
      gradient: parts.map(({ grad }) => grad).reduce((a, b) => tf.add(a, b)),
      networks,
    };
  }

  /** Moves the running statistics, which end the layout, towards those of the batch. */
  private withStatistics(weights: tf.Tensor, networks: Network[]): tf.Tensor {
    const statistics = this.layout.filter(isStatistic);
    if (statistics.length === 0) return weights;
    const seen = networks.map(({ observed }) =>
      statistics.flatMap(({ name }) => [...(observed.get(name) ?? [])]),
    );
    const [learnt, running] = tf.split(weights, [weights.size - seen[0].length, seen[0].length]);
    // The first steps take a plain mean, so that even a short training forgets the initial values.
    const decay = Math.min(STATISTICS_DECAY, this.step / (this.step + 1));
    return tf.concat([learnt, blend(running, tf.mean(tf.tensor2d(seen), 0), decay)]);
  }

  private batchAt(step: number): Example[] {
    const epoch = Math.floor(step / this.stepsPerEpoch);
    if (this.order?.epoch !== epoch) {
      const examples = shuffled(this.examples, seeded('order', this.recipe.seed, epoch));
      this.order = { epoch, batches: chunked(examples, this.method.batch) };
    }
    return this.order.batches[step % this.stepsPerEpoch];
  }

  checkpoint(): Checkpoint {
    const { weights, mean, variance } = this.state;
    return {
      step: this.step,
      losses: [...this.losses],
      effort: { ...this.effort },
      weights: weights.dataSync<'float32'>(),
      mean: mean.dataSync<'float32'>(),
      variance: variance.dataSync<'float32'>(),
    };
  }

  get weights(): Weights {
    return { layout: this.layout, values: this.state.weights.dataSync<'float32'>() };
  }

  get epochLosses(): number[] {
    return chunked(this.losses, this.stepsPerEpoch).map((losses) => sum(losses) / losses.length);
  }

  [Symbol.dispose](): void {
    tf.dispose(this.state);
  }
}
