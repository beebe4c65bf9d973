/** Fits the ranker's network with TensorFlow: a softmax over each list, on its destination. */
import * as tf from '@tensorflow/tfjs';
import { range } from '../../collections.js';
import { InputError } from '../../errors.js';
import { adamStep, type AdamState } from '../../learn/optimiser.js';
import { initialWeights, type Layout, sizeOf } from '../../learn/parameters.js';
import { type Random, shuffled } from '../../random.js';
import { LIST_LENGTH, type TrainingList } from './lists.js';
import type { Layer, Network } from './network.js';

const HIDDEN = [32, 16];
const EPOCHS = 8;
const BATCH = 256;
const WARM_UP_STEPS = 20;
const VARIANCE_DECAY = 0.99;
const LEAST_STEPS = 60;
const PEAK_RATE = 0.012;
const WEIGHT_DECAY = 0.1;
const LISTS_FOR_MOMENTS = 2048;
/** Keeps a feature that hardly varies in training from counting for much later. */
const LEAST_VARIANCE = 0.01;

type Field = 'situation' | 'candidates' | 'offsets';
type Moments = Record<'mean' | 'scale', tf.Tensor>;
type Dense = Record<'weights' | 'biases', tf.Tensor>;

function stack(lists: readonly TrainingList[], field: Field): tf.Tensor2D {
  const { length } = lists[0][field];
  const values = new Float32Array(lists.length * length);
  lists.forEach((list, i) => values.set(list[field], i * length));
  const rows = lists.length * (field === 'candidates' ? LIST_LENGTH : 1);
  return tf.tensor2d(values, [rows, values.length / rows]);
}

/** Means and inverse standard deviations of the columns. */
function momentsOf(sample: tf.Tensor2D): Moments {
  const { mean, variance } = tf.moments(sample, 0);
  return { mean: tf.expandDims(mean, 0), scale: tf.rsqrt(tf.add(variance, LEAST_VARIANCE)) };
}

/** The layer that acts on raw inputs as this one would on standardised ones. */
function standardising({ weights, biases }: Dense, { mean, scale }: Moments): Dense {
  const scaled = tf.mul(weights, tf.expandDims(scale, 1));
  return { weights: scaled, biases: tf.sub(biases, tf.squeeze(tf.matMul(mean, scaled), [0])) };
}

function lossOf([situation, first, ...rest]: Dense[], batch: readonly TrainingList[]): tf.Tensor {
  // [lists, 1, hidden], added to [lists, candidates, hidden]
  const shift = tf.add(
    tf.matMul(stack(batch, 'situation'), situation.weights),
    tf.add(situation.biases, first.biases),
  );
  const own = tf.matMul(stack(batch, 'candidates'), first.weights);
  const joined = tf.add(tf.reshape(own, [batch.length, LIST_LENGTH, -1]), tf.expandDims(shift, 1));
  const scores = rest.reduce(
    (input, { weights, biases }) => tf.add(tf.matMul(tf.relu(input), weights), biases),
    tf.reshape(joined, [batch.length * LIST_LENGTH, -1]),
  );
  const logits = tf.add(tf.reshape(scores, [batch.length, LIST_LENGTH]), stack(batch, 'offsets'));
  return tf.neg(tf.mean(tf.slice(tf.logSoftmax(logits), [0, 0], [-1, 1])));
}

const plain = async ({ weights, biases }: Dense): Promise<Layer> => ({
  weights: [...(await weights.data())],
  biases: [...(await biases.data())],
});

export async function fitNetwork(
  lists: readonly TrainingList[],
  random: Random,
  beforeStep: (done: number, total: number) => Promise<void>,
): Promise<Network> {
  if (lists.length === 0) throw new InputError('The check-ins have too few moves to learn from.');
  const sample = shuffled(lists, random).slice(0, LISTS_FOR_MOMENTS);
  const moments = tf.tidy(() =>
    (['situation', 'candidates'] as const).map((field) => momentsOf(stack(sample, field))),
  );
  const inputs = [...moments.map(({ scale }) => scale.size), ...HIDDEN];
  const outputs = [HIDDEN[0], ...HIDDEN, 1];
  const layout: Layout = inputs.flatMap((width, i) => [
    { name: `weights${i}`, shape: [width, outputs[i]], spread: Math.sqrt(0.5 / width) },
    { name: `biases${i}`, shape: [outputs[i]] },
  ]);
  const layersOf = (flat: tf.Tensor): Dense[] => {
    const parameters = tf
      .split(flat, layout.map(sizeOf))
      .map((values, i) => tf.reshape(values, layout[i].shape));
    return range(inputs.length).map((i) => {
      const dense = { weights: parameters[2 * i], biases: parameters[2 * i + 1] };
      return i < moments.length ? standardising(dense, moments[i]) : dense;
    });
  };

  const start = tf.tensor1d(initialWeights(layout, random));
  let state: AdamState = {
    weights: start,
    mean: tf.zerosLike(start),
    variance: tf.zerosLike(start),
  };
  const total = Math.max(LEAST_STEPS, Math.ceil((EPOCHS * lists.length) / BATCH));
  try {
    let waiting: TrainingList[] = [];
    for (let done = 0; done < total; done++) {
      await beforeStep(done, total);
      if (waiting.length < BATCH) waiting = shuffled(lists, random);
      const batch = waiting.splice(-BATCH);
      const rate = PEAK_RATE * Math.min((done + 1) / WARM_UP_STEPS, 1 - done / total);
      const before = state;
      state = tf.tidy(() => {
        const gradient = tf.grad((flat) => lossOf(layersOf(flat), batch))(before.weights);
        const weights = tf.mul(before.weights, 1 - rate * WEIGHT_DECAY);
        return adamStep({ ...before, weights }, gradient, {
          step: done,
          rate,
          varianceDecay: VARIANCE_DECAY,
        });
      });
      tf.dispose(before);
    }
    const byOutput = tf.tidy(() =>
      layersOf(state.weights).map(({ weights, biases }) => ({
        weights: tf.transpose(weights),
        biases,
      })),
    );
    const [situation, ...layers] = await Promise.all(byOutput.map(plain));
    tf.dispose(byOutput);
    return { situation, layers };
  } finally {
    tf.dispose([state, moments]);
  }
}
