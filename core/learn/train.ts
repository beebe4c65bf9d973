import * as tf from '@tensorflow/tfjs';
import { chunked, sum } from '../collections.js';
import { hasLabel, LABELS } from '../map/labels.js';
import { ORIENTATIONS } from '../map/raster.js';
import { seeded, shuffled } from '../random.js';
import { encode, encoderLayout, type Input, toInput } from './encoder.js';
import type { Recipe } from './model.js';
import { type AdamState, adamStep, oneCycle } from './optimiser.js';
import { initialWeights, type Parameters, unflatten, type Weights } from './parameters.js';
import type { Example } from './sample.js';

const BATCH = 32;
const PEAK_RATE = 0.003;
const MEASURE_WEIGHT = 1;

/** By default training sees about this many windows, however many distinct ones there are. */
const WINDOWS_TO_SEE = 48_000;
const MAX_DEFAULT_EPOCHS = 40;

/** All that is needed to carry on: the order of batches follows from the seed and the step. */
export interface Checkpoint extends AdamState<Float32Array> {
  step: number;
  losses: number[];
}

/** The paper's multi-label loss, plus the squared error of the window's MEASURES. */
function lossOn(parameters: Parameters, input: Input, batch: Example[]): tf.Scalar {
  const labels = batch.map(({ counts }) => LABELS.map((label) => +hasLabel(label, counts)));
  const measures = batch.map(({ measures }) => measures);
  const predicted = encode(parameters, input);
  const labelLoss = tf.losses.sigmoidCrossEntropy(labels, predicted.labelLogits);
  const measureLoss = tf.mean(tf.squaredDifference(tf.tensor(measures), predicted.measures));
  return tf.add(labelLoss, tf.mul(measureLoss, MEASURE_WEIGHT));
}

export class Training implements Disposable {
  readonly epochs: number;
  readonly steps: number;
  step: number;
  private readonly stepsPerEpoch: number;
  private readonly layout;
  private readonly losses: number[];
  private state: AdamState;
  private order?: { epoch: number; batches: Example[][] };

  constructor(
    private readonly examples: readonly Example[],
    private readonly recipe: Recipe,
    checkpoint?: Checkpoint,
  ) {
    const enough = Math.ceil(WINDOWS_TO_SEE / examples.length);
    this.epochs = recipe.epochs ?? Math.min(MAX_DEFAULT_EPOCHS, enough);
    this.stepsPerEpoch = Math.ceil(examples.length / BATCH);
    this.steps = this.epochs * this.stepsPerEpoch;
    this.layout = encoderLayout(recipe.dimensions);

    const weights =
      checkpoint?.weights ?? initialWeights(this.layout, seeded('weights', recipe.seed));
    const moment = (values?: Float32Array): tf.Tensor =>
      tf.tensor1d(values ?? new Float32Array(weights.length));
    this.state = {
      weights: tf.tensor1d(weights),
      mean: moment(checkpoint?.mean),
      variance: moment(checkpoint?.variance),
    };
    this.step = checkpoint?.step ?? 0;
    this.losses = [...(checkpoint?.losses ?? [])];
  }

  /** Learns from the next batch, each window turned or mirrored at random. */
  advance(): void {
    const { step, layout } = this;
    const batch = this.batchAt(step);
    const random = seeded('orientations', this.recipe.seed, step);
    const orientations = batch.map(() => Math.floor(ORIENTATIONS * random()));

    const before = this.state;
    this.state = tf.tidy(() => {
      const input = toInput(
        batch.map(({ raster }) => raster),
        orientations,
      );
      const { value, grad } = tf.valueAndGrad((flat) =>
        lossOn(unflatten(layout, flat), input, batch),
      )(before.weights);
      this.losses.push(value.dataSync()[0]);
      return adamStep(before, grad, step, PEAK_RATE * oneCycle(step, this.steps));
    });
    tf.dispose(before);
    this.step++;
  }

  private batchAt(step: number): Example[] {
    const epoch = Math.floor(step / this.stepsPerEpoch);
    if (this.order?.epoch !== epoch) {
      const examples = shuffled(this.examples, seeded('order', this.recipe.seed, epoch));
      this.order = { epoch, batches: chunked(examples, BATCH) };
    }
    return this.order.batches[step % this.stepsPerEpoch];
  }

  checkpoint(): Checkpoint {
    const { weights, mean, variance } = this.state;
    return {
      step: this.step,
      losses: [...this.losses],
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
