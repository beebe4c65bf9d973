/** The `paper` profile's image of a window: 224 × 224 pixels in colour, north up. */
import { deflateSync, inflateSync } from 'node:zlib';
import { blobs, type Part, putTable } from '../store/arrow.js';
import type { Store } from '../store/store.js';

export const PICTURE_SIZE = 224;
const PIXELS = PICTURE_SIZE * PICTURE_SIZE;

/** Red, green and blue of each pixel, row by row from the north, deflated. */
export type Picture = Uint8Array;

/** Takes what a canvas's `getImageData` gives. */
export function packPicture(rgba: Uint8Array | Uint8ClampedArray): Picture {
  const rgb = new Uint8Array(3 * PIXELS);
  for (let from = 0, to = 0; to < rgb.length; from++) {
    rgb[to++] = rgba[from++];
    rgb[to++] = rgba[from++];
    rgb[to++] = rgba[from++];
  }
  return deflateSync(rgb, { level: 1 });
}

export const unpackPicture = (picture: Picture): Uint8Array =>
  inflateSync(picture, { chunkSize: 4 * PIXELS });

/** All sea, say, or all forest. */
export function isUniform(picture: Picture): boolean {
  const rgb = unpackPicture(picture);
  return Buffer.compare(rgb.subarray(3), rgb.subarray(0, -3)) === 0;
}

/** A piece's `pictures`: one for each of its cells, in their order. */
export function putPictures(store: Store, pictures: readonly Picture[]): Promise<Part> {
  return putTable(store, 'pictures', { raster: blobs(pictures) });
}
