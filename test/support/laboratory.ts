/** Experiments for learn.test.ts, in a process of their own: TensorFlow needs its environment from the start. */
import * as tf from '@tensorflow/tfjs';
import { range } from '../../core/collections.js';
import { loadCheckpoint, saveCheckpoint } from '../../core/learn/checkpoints.js';
import type { DeviceChoice } from '../../core/learn/device.js';
import { embedImages } from '../../core/learn/embed.js';
import { encode } from '../../core/learn/encoders/index.js';
import { toInput, TURNS } from '../../core/learn/images.js';
import { kernels } from '../../core/learn/kernels/index.js';
import type { EncoderName, Recipe } from '../../core/learn/model.js';
import { traceLayout } from '../../core/learn/network.js';
import { labelLogits } from '../../core/learn/objectives/labels.js';
import { initialWeights, sizeOf, viewsOf } from '../../core/learn/parameters.js';
import { parseSafetensors } from '../../core/learn/pretrained.js';
import type { Example } from '../../core/learn/sample.js';
import { Training } from '../../core/learn/train.js';
import { Canvas } from '../../core/map/canvas.js';
import { kindIndex, KINDS } from '../../core/map/classes.js';
import { LABELS } from '../../core/map/labels.js';
import { MEASURES } from '../../core/map/measures.js';
import { packPicture, PICTURE_SIZE } from '../../core/map/picture.js';
import { seeded } from '../../core/random.js';
import { answer, type Call } from '../../core/remote.js';
import { sha256 } from '../../core/store/objects.js';
import { openStore } from '../../core/store/store.js';
import { useDevice } from '../../infra/backend.js';
import { uniform } from './reference.js';
import { safetensors } from './safetensors.js';

const RGBA_BYTES = 4 * PICTURE_SIZE ** 2;
const exampleOf = (image: Uint8Array, lat = 0, counts = new Int32Array(KINDS.length)): Example => ({
  lat,
  lon: 0,
  image,
  counts,
  measures: Float32Array.from(MEASURES, ({ kind }) => counts[kindIndex(kind)]),
});

/** Even windows hold a park and odd ones water, anywhere; the two sorts lie 100 km apart. */
function windows(seed: string, count: number) {
  const random = seeded(seed);
  const canvas = new Canvas();
  canvas.show({ west: 0, south: 0, east: 100, north: 100 });
  return range(count).map((i) => {
    const kind = kindIndex(i % 2 ? 'water' : 'park');
    const [x, y] = [30 * random(), 30 * random()];
    canvas.fill(kind, Int32Array.of(x, y, x + 70, y, x + 70, y + 70, x, y + 70, x, y), 0, 10);
    const counts = new Int32Array(KINDS.length);
    counts[kind] = 1;
    return exampleOf(canvas.finish(), (i % 2) + i / 10_000, counts);
  });
}

async function finish(training: Training) {
  while (training.step < training.steps) await training.advance();
  return training;
}

const digest = async (training: Training) =>
  sha256(new Uint8Array((await training.weights()).values.buffer));

/** The weights that make.py gives PyTorch, by way of a safetensors file. */
function referenceWeights(recipe: Recipe, image: Uint8Array) {
  const layout = traceLayout((network) =>
    labelLogits(network, encode(recipe, network, toInput('paper', [image]))),
  );
  const isHead = ({ name }: { name: string }) => /^(embedding|labels)/.test(name);
  const tensors = layout
    .filter((parameter) => !isHead(parameter))
    .map((parameter) => {
      const { name, shape } = parameter;
      const size = sizeOf(parameter);
      const isFilter = shape.length === 4;
      const scale = isFilter ? Math.sqrt((12 * shape[3]) / size) : 0.5;
      const start = +(!isFilter && /weight|running_var/.test(name));
      const values = new Float32Array(uniform(name, size).map((x) => start + (x - 0.5) * scale));
      return { name, shape: isFilter ? [shape[3], shape[2], shape[0], shape[1]] : shape, values };
    });
  const weights = {
    layout,
    values: initialWeights(layout, seeded(), parseSafetensors(safetensors(tensors))),
  };
  for (const head of ['embedding', 'labels']) {
    const view = viewsOf(weights).get(`${head}.weight`)!;
    view.set(uniform(head, view.length).map((x) => (x - 0.5) / 16));
  }
  const listing = tensors.map(({ name, shape }) => `${name} ${shape}`).sort();
  return { weights, tensors: sha256(listing.join('\n')) };
}

const experiments = {
  async learn({ recipe, count }: { recipe: Recipe; count: number }) {
    const tensors = tf.memory().numTensors;
    const training = await finish(new Training(windows('taught', count), recipe));
    const images = windows('unseen', 8).map(({ image }) => image);
    const unseen = await embedImages(recipe, await training.weights(), images);
    training[Symbol.dispose]();
    const park = LABELS.findIndex(({ name }) => name === 'park');
    return {
      losses: await training.epochLosses(),
      vectors: unseen.map(({ vector }) => [...vector]),
      parkChances: unseen.map(({ labels }) => labels[park]),
      leaked: tf.memory().numTensors - tensors,
    };
  },

  async resume({ recipe, directory }: { recipe: Recipe; directory: string }) {
    const examples = windows('taught', recipe.encoder ? 4 : 40);
    const store = await openStore(directory);
    using whole = new Training(examples, recipe);
    await whole.advance();
    await saveCheckpoint(store, 'checkpoint', await whole.checkpoint());
    const early = await digest(whole);
    using resumed = new Training(examples, recipe, {
      checkpoint: await loadCheckpoint(store, 'checkpoint'),
    });
    const ends = [];
    for (const each of [whole, resumed]) {
      await finish(each);
      ends.push({ weights: await digest(each), losses: await each.epochLosses() });
    }
    return { early, ends };
  },

  /** Trains up to a step, from the directory's checkpoint if it has one, and leaves one there. */
  async trainUntil({
    recipe,
    step,
    directory,
  }: {
    recipe: Recipe;
    step: number;
    directory?: string;
  }) {
    const store = directory ? await openStore(directory) : undefined;
    const checkpoint = store && (await loadCheckpoint(store, 'checkpoint'));
    using training = new Training(windows('taught', 6), recipe, { checkpoint });
    const bytes = [];
    while (training.step < step) {
      await training.advance();
      await training.epochLosses();
      const memory = tf.memory() as tf.MemoryInfo & { numBytesAllocatedInGPU?: number };
      bytes.push(memory.numBytes + (memory.numBytesAllocatedInGPU ?? 0));
    }
    if (store) await saveCheckpoint(store, 'checkpoint', await training.checkpoint());
    const images = windows('unseen', 2).map(({ image }) => image);
    const unseen = await embedImages(recipe, await training.weights(), images);
    return {
      losses: await training.epochLosses(),
      vectors: unseen.flatMap(({ vector }) => [...vector]),
      bytes,
    };
  },

  /** The gradient of a convolution's filter, and of a batch normalisation. */
  async gradients({
    size,
    stride,
    padding,
  }: {
    size: number;
    stride: number;
    padding: 'same' | 'valid';
  }) {
    const noise = (...shape: number[]) =>
      tf.tensor(
        new Float32Array(uniform(`${shape}`, tf.util.sizeFromShape(shape))),
        shape,
      ) as tf.Tensor4D;
    const gradients = tf.grads((x, filter, scale, shift) => {
      const y = tf.conv2d(x as tf.Tensor4D, filter as tf.Tensor4D, stride, padding);
      const normal = kernels().batchNorm(
        y,
        { scale, shift, mean: shift, variance: scale },
        () => undefined,
      );
      return tf.sum(tf.mul(normal, noise(...y.shape)));
    })([noise(2, 9, 12, 3), noise(size, size, 3, 5), noise(5), tf.neg(noise(5))]);
    return (await Promise.all(gradients.map((each) => each.data()))).flatMap((values) => [
      ...values,
    ]);
  },

  async sumSquareOfOnes(side: number) {
    try {
      return (await tf.sum(tf.mul(tf.ones([side, 1]), tf.ones([side]))).data())[0];
    } catch (error) {
      return (error as Error).name;
    }
  },

  async lossesInParts(windowsAtOnce: number) {
    const recipe: Recipe = { profile: 'fast', dimensions: 8, seed: 0, epochs: 4 };
    using training = new Training(windows('taught', 11), recipe, { windowsAtOnce });
    return await (await finish(training)).epochLosses();
  },

  async likePyTorch({ encoder, steps }: { encoder: EncoderName; steps: number }) {
    const recipe: Recipe = { profile: 'paper', encoder, dimensions: 8, seed: 0, epochs: 100 };
    const pixels = Uint8Array.from(uniform('pixels', 2 * RGBA_BYTES), (x) => 256 * x);
    const images = [0, 1].map((i) => packPicture(pixels.subarray(i * RGBA_BYTES)));
    const { weights, tensors } = referenceWeights(recipe, images[0]);
    const vector = [...(await embedImages(recipe, weights, images.slice(0, 1)))[0].vector];
    if (steps === 0) return { tensors, vector, losses: [] };

    const zeros = new Float32Array(weights.values.length);
    const effort = { seconds: 0, cpuSeconds: 0 };
    const checkpoint = {
      weights: weights.values,
      mean: zeros,
      variance: zeros,
      step: 0,
      losses: [],
      effort,
    };
    using training = new Training(
      images.map((image) => exampleOf(image)),
      recipe,
      { checkpoint },
    );
    while (training.step < steps) await training.advance();
    return { tensors, vector, losses: await training.epochLosses() };
  },

  /** Where a red pixel next to the north-west corner, on the top row, lands after each turn. */
  turnedPixels() {
    const rgba = new Uint8Array(RGBA_BYTES);
    rgba[4] = 255;
    return TURNS.map((turn) => {
      const red =
        tf.tidy(
          () =>
            tf
              .argMax(tf.reshape(toInput('paper', [packPicture(rgba)], [turn]).images(), [-1]))
              .dataSync()[0],
        ) / 3;
      return { row: Math.floor(red / PICTURE_SIZE), column: red % PICTURE_SIZE };
    });
  },
};
export type Experiments = typeof experiments;

const ready = useDevice(process.argv[2] as DeviceChoice);
process.on('message', async (call: Call) => {
  await ready;
  process.send!(await answer(experiments, call));
});
