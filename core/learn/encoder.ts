/** The `fast` profile's network: a window's layers in, its vector and predictions out. */
import * as tf from '@tensorflow/tfjs';
import { LABELS } from '../map/labels.js';
import { MEASURES } from '../map/measures.js';
import {
  expandRaster,
  inkOf,
  LAYERS,
  type Raster,
  RASTER_PIXELS,
  RASTER_SIZE,
} from '../map/raster.js';
import { biasRelu } from './kernels.js';
import type { Layout, Parameters } from './parameters.js';

/** Each convolution halves the image: 64 → 32 → 16 → 8 → 4 pixels a side. */
const CONVOLUTIONS = [
  { size: 2, from: LAYERS.length, to: 32 },
  { size: 3, from: 32, to: 48 },
  { size: 3, from: 48, to: 96 },
  { size: 3, from: 96, to: 96 },
];
const POOLED = 2 * 96 + 4 * LAYERS.length;
const HIDDEN = 256;

export function encoderLayout(dimensions: number): Layout {
  const layer = (name: string, ...shape: number[]): Layout => [
    { name: `${name}.weight`, shape },
    { name: `${name}.bias`, shape: shape.slice(-1) },
  ];
  return [
    ...CONVOLUTIONS.flatMap(({ size, from, to }, i) => layer(`conv${i}`, size, size, from, to)),
    ...layer('hidden', POOLED, HIDDEN),
    ...layer('embedding', HIDDEN, dimensions),
    ...layer('labels', dimensions, LABELS.length),
    ...layer('measures', dimensions, MEASURES.length),
  ];
}

export interface Encoding {
  vectors: tf.Tensor2D;
  labelLogits: tf.Tensor2D;
  measures: tf.Tensor2D;
}

const IMAGE_VALUES = RASTER_PIXELS * LAYERS.length;

export interface Input {
  images: tf.Tensor4D;
  /** The sum of each layer, in the window and in its core. */
  ink: tf.Tensor2D;
}

export function toInput(rasters: readonly Raster[], orientations: number[] = []): Input {
  const images = new Float32Array(rasters.length * IMAGE_VALUES);
  const ink = new Float32Array(rasters.length * 2 * LAYERS.length);
  rasters.forEach((raster, i) => {
    expandRaster(raster, images.subarray(i * IMAGE_VALUES), orientations[i]);
    ink.set(inkOf(raster), i * 2 * LAYERS.length);
  });
  return {
    images: tf.tensor4d(images, [rasters.length, RASTER_SIZE, RASTER_SIZE, LAYERS.length]),
    ink: tf.tensor2d(ink, [rasters.length, 2 * LAYERS.length]),
  };
}

export function encode(parameters: Parameters, { images, ink }: Input): Encoding {
  const dense = (name: string, x: tf.Tensor): tf.Tensor2D =>
    tf.add(tf.matMul(x, parameters[`${name}.weight`]), parameters[`${name}.bias`]);

  let x = images; // [batch, 64, 64, layers]
  CONVOLUTIONS.forEach((_, i) => {
    const filter = parameters[`conv${i}.weight`] as tf.Tensor4D;
    x = biasRelu(tf.conv2d(x, filter, 2, 'same'), parameters[`conv${i}.bias`]);
  }); // [batch, 4, 4, 96]

  // How much of each layer there is skips the convolutions, where one faint pixel would drown.
  const amounts = [tf.tanh(tf.mul(ink, 8)), tf.mul(tf.log1p(tf.mul(ink, 4)), 0.5)];
  const pooled = tf.concat([tf.mean(x, [1, 2]), tf.max(x, [1, 2]), ...amounts], 1);

  const vectors = dense('embedding', tf.relu(dense('hidden', pooled))); // [batch, dimensions]
  return { vectors, labelLogits: dense('labels', vectors), measures: dense('measures', vectors) };
}
