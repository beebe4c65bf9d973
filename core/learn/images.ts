/** What an encoder is shown of a window under each profile. */
import * as tf from '@tensorflow/tfjs';
import { PICTURE_SIZE, unpackPicture } from '../map/picture.js';
import { expandRaster, inkOf, LAYERS, RASTER_SIZE } from '../map/raster.js';
import type { Profile } from './model.js';

/** A Raster or a Picture. */
export type Image = Uint8Array;

export interface Input {
  images: tf.Tensor4D;
  /** For rasters: the sum of each layer, in the window and in its core. */
  ink?: tf.Tensor2D;
}

/** The orientations that turn an image clockwise by 0°, 90°, 180° and 270°. */
export const TURNS = [0, 5, 3, 6];

/** ImageNet's, which torchvision's weights expect. */
const MEANS = [0.485, 0.456, 0.406];
const SPREADS = [0.229, 0.224, 0.225];
const SCALED = MEANS.map((mean, colour) =>
  Float32Array.from({ length: 256 }, (_, byte) => (byte / 255 - mean) / SPREADS[colour]),
);

/** Orientations mean what they do for `expandRaster`. */
function expandPicture(picture: Image, image: Float32Array, orientation = 0): void {
  const rgb = unpackPicture(picture);
  const [rowStride, columnStride] = orientation & 4 ? [1, PICTURE_SIZE] : [PICTURE_SIZE, 1];
  const last = PICTURE_SIZE - 1;
  for (let row = 0, from = 0; row <= last; row++) {
    const start = (orientation & 1 ? last - row : row) * rowStride;
    for (let column = 0; column <= last; column++) {
      const to = 3 * (start + (orientation & 2 ? last - column : column) * columnStride);
      for (let colour = 0; colour < 3; colour++) image[to + colour] = SCALED[colour][rgb[from++]];
    }
  }
}

const FORMATS = {
  fast: { size: RASTER_SIZE, channels: LAYERS.length, expand: expandRaster },
  paper: { size: PICTURE_SIZE, channels: 3, expand: expandPicture },
};

export function toInput(
  profile: Profile,
  images: readonly Image[],
  orientations: readonly number[] = [],
): Input {
  const { size, channels, expand } = FORMATS[profile];
  const length = size * size * channels;
  const values = new Float32Array(images.length * length);
  images.forEach((image, i) => expand(image, values.subarray(i * length), orientations[i]));
  return {
    images: tf.tensor4d(values, [images.length, size, size, channels]),
    ...(profile === 'fast' && { ink: tf.tensor<tf.Rank.R2>(images.map(inkOf)) }),
  };
}
