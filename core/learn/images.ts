/**
 * What an encoder is shown of a window under each profile. Images cross to the device in a compact
 * form, and become floats there.
 */
import * as tf from '@tensorflow/tfjs';
import { getOrAdd } from '../collections.js';
import { PICTURE_SIZE, unpackPicture } from '../map/picture.js';
import {
  inkOf,
  LAYERS,
  type LitPixels,
  litPixels,
  RASTER_PIXELS,
  RASTER_SIZE,
} from '../map/raster.js';
import type { Profile } from './model.js';

/** A Raster or a Picture. */
export type Image = Uint8Array;

export interface Input {
  count: number;
  channels: number;
  /** [count, rows, columns, channels], made on each call. */
  images: () => tf.Tensor4D;
  /** For rasters: the same images without their zeros. */
  lit?: LitPixels;
  /** For rasters: the sum of each layer, in the window and in its core. */
  ink?: tf.Tensor2D;
}

/** The orientations that turn an image clockwise by 0°, 90°, 180° and 270°. */
export const TURNS = [0, 5, 3, 6];

/** Training shows each window many times. */
const inks = new WeakMap<Image, Float32Array>();
const rememberedInk = (raster: Image): Float32Array => getOrAdd(inks, raster, () => inkOf(raster));

function fromRasters(rasters: readonly Image[], orientations: readonly number[]): Input {
  const [count, channels] = [rasters.length, LAYERS.length];
  const lit = litPixels(rasters, orientations);
  const images = (): tf.Tensor4D => {
    const shape: tf.Tensor4D['shape'] = [count, RASTER_SIZE, RASTER_SIZE, channels];
    if (lit.values.length === 0) return tf.zeros(shape);
    const places = tf.tensor2d(lit.places, [lit.values.length, 2], 'int32');
    return tf.reshape(tf.scatterND(places, lit.values, [count * RASTER_PIXELS, channels]), shape);
  };
  return { count, channels, images, lit, ink: tf.tensor<tf.Rank.R2>(rasters.map(rememberedInk)) };
}

/** ImageNet's, which torchvision's weights expect. */
const MEANS = [0.485, 0.456, 0.406].map((mean) => 255 * mean);
const SPREADS = [0.229, 0.224, 0.225].map((spread) => 255 * spread);

/** Writes each pixel's three bytes as one number. Orientations mean what they do for rasters. */
function packColours(picture: Image, colours: Float32Array, orientation = 0): void {
  const rgb = unpackPicture(picture);
  const [rowStride, columnStride] = orientation & 4 ? [1, PICTURE_SIZE] : [PICTURE_SIZE, 1];
  const last = PICTURE_SIZE - 1;
  for (let row = 0, from = 0; row <= last; row++) {
    const start = (orientation & 1 ? last - row : row) * rowStride;
    for (let column = 0; column <= last; column++) {
      const to = start + (orientation & 2 ? last - column : column) * columnStride;
      colours[to] = (rgb[from++] << 16) | (rgb[from++] << 8) | rgb[from++];
    }
  }
}

/** TensorFlow.js has no tensor of bytes, but a float holds 24 bits exactly on every backend. */
function fromPictures(pictures: readonly Image[], orientations: readonly number[]): Input {
  const count = pictures.length;
  const colours = new Float32Array(count * PICTURE_SIZE ** 2);
  pictures.forEach((picture, i) =>
    packColours(picture, colours.subarray(i * PICTURE_SIZE ** 2), orientations[i]),
  );
  const images = (): tf.Tensor4D =>
    tf.tidy(() => {
      const packed = tf.tensor4d(colours, [count, PICTURE_SIZE, PICTURE_SIZE, 1]);
      const shifted = tf.floor(tf.mul(packed, [2 ** -16, 2 ** -8, 1]));
      const bytes = tf.sub(shifted, tf.mul(tf.floor(tf.mul(shifted, 2 ** -8)), 2 ** 8));
      return tf.div(tf.sub(bytes, MEANS), SPREADS);
    });
  return { count, channels: 3, images };
}

export function toInput(
  profile: Profile,
  images: readonly Image[],
  orientations: readonly number[] = [],
): Input {
  return (profile === 'fast' ? fromRasters : fromPictures)(images, orientations);
}
