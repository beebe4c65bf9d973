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

/** Reading makes the host wait for the device. Until then, it prepares batches while a GPU works. */
const STEPS_PER_READ = 16;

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

/** What a batch teaches. Each is a sum over the batch's parts. */
type Findings = { loss: tf.Tensor; gradient: tf.Tensor; statistics?: tf.Tensor };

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
  private readonly unreadLosses: tf.Tensor[] = [];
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
        return { input, vectors: encode(recipe, network, input) };
      },
    });
  }

  /** Learns from the next batch. */
  async advance(): Promise<void> {
    const began = effortSoFar();
    const { step, state: before } = this;
    const rate = this.method.rate((step + 0.5) / this.steps);
    this.state = tf.tidy(() => {
      const { loss, gradient, statistics } = this.study(this.batchAt(step));
      this.unreadLosses.push(tf.keep(loss));
      const after = adamStep(before, gradient, { ...this.method, step, rate });
      return {
        ...after,
        weights: statistics ? this.withStatistics(after.weights, statistics) : after.weights,
      };
    });
    tf.dispose(before);
    if (++this.step % STEPS_PER_READ === 0 || this.step === this.steps) await this.readLosses();
    const ended = effortSoFar();
    this.effort.seconds += ended.seconds - began.seconds;
    this.effort.cpuSeconds += ended.cpuSeconds - began.cpuSeconds;
  }

  private study(batch: Example[]): Findings {
    const random = seeded('orientations', this.recipe.seed, this.step);
    const running = this.layout.filter(isStatistic);
    const parts = chunked(batch, this.windowsAtOnce).map((part) =>
      tf.tidy((): Findings => {
        const share = part.length / batch.length;
        const observed: Record<string, tf.Tensor> = {};
        const { value, grad } = tf.valueAndGrad((flat) => {
          const network = networkOf(
            this.layout,
            flat,
            (name, statistic) => (observed[name] = tf.keep(statistic)),
          );
          return tf.mul(this.lossOn(network, part, random), share);
        })(this.state.weights);
        const statistics =
          running.length > 0
            ? tf.mul(tf.concat(running.map(({ name }) => observed[name])), share)
            : undefined;
        tf.dispose(observed);
        return { loss: value, gradient: grad, statistics };
      }),
    );
    return parts.reduce((a, b) => ({
      loss: tf.add(a.loss, b.loss),
      gradient: tf.add(a.gradient, b.gradient),
      statistics: a.statistics && b.statistics && tf.add(a.statistics, b.statistics),
    }));
  }

  /** Moves the running statistics, which end the layout, towards those of the batch. */
  private withStatistics(weights: tf.Tensor, seen: tf.Tensor): tf.Tensor {
    const [learnt, running] = tf.split(weights, [weights.size - seen.size, seen.size]);
    // The first steps take a plain mean, so that even a short training forgets the initial values.
    const decay = Math.min(STATISTICS_DECAY, this.step / (this.step + 1));
    return tf.concat([learnt, blend(running, seen, decay)]);
  }

  private async readLosses(): Promise<number[]> {
    const unread = this.unreadLosses.splice(0);
    for (const [loss] of await Promise.all(unread.map((each) => each.data())))
      this.losses.push(loss);
    tf.dispose(unread);
    return this.losses;
  }

  private batchAt(step: number): Example[] {
    const epoch = Math.floor(step / this.stepsPerEpoch);
    if (this.order?.epoch !== epoch) {
      const examples = shuffled(this.examples, seeded('order', this.recipe.seed, epoch));
      this.order = { epoch, batches: chunked(examples, this.method.batch) };
    }
    return this.order.batches[step % this.stepsPerEpoch];
  }

  async checkpoint(): Promise<Checkpoint> {
    const { weights, mean, variance } = this.state;
    return {
      step: this.step,
      losses: [...(await this.readLosses())],
      effort: { ...this.effort },
      weights: await weights.data<'float32'>(),
      mean: await mean.data<'float32'>(),
      variance: await variance.data<'float32'>(),
    };
  }

  async weights(): Promise<Weights> {
    return { layout: this.layout, values: await this.state.weights.data<'float32'>() };
  }

  async epochLosses(): Promise<number[]> {
    return chunked(await this.readLosses(), this.stepsPerEpoch).map(
      (losses) => sum(losses) / losses.length,
    );
  }

  [Symbol.dispose](): void {
    tf.dispose([this.state, this.unreadLosses]);
  }
}
