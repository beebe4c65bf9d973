/** The `fast` profile's image of a window: one byte per pixel in each layer, run-length encoded. */
import { WINDOW_METRES } from './box.js';
import { KINDS } from './classes.js';

export const RASTER_SIZE = 64;
export const RASTER_PIXELS = RASTER_SIZE * RASTER_SIZE;

/** Coverage alone cannot tell one building from a terrace, nor a street from a string of them. */
export const LAYERS: readonly string[] = [
  ...KINDS.map(({ name }) => name),
  'building_centres',
  'road_ends',
];

/** Pairs of a run length and a value, layer after layer, each row by row from the north. */
export type Raster = Uint8Array;

/** The square's rotations and reflections. */
export const ORIENTATIONS = 8;

/** Rasters as the list of their pixels that are not zero. */
export interface LitPixels {
  /** Pairs of a pixel and a layer. Pixels are numbered row by row, one raster after another. */
  places: Int32Array;
  /** From 0 to 1. */
  values: Float32Array;
}

export function litPixels(
  rasters: readonly Raster[],
  orientations: readonly number[] = [],
): LitPixels {
  let count = 0;
  for (const raster of rasters) {
    for (let i = 0; i < raster.length; i += 2) if (raster[i + 1] > 0) count += raster[i];
  }
  const places = new Int32Array(2 * count);
  const values = new Float32Array(count);
  const last = RASTER_SIZE - 1;
  for (let index = 0, lit = 0; index < rasters.length; index++) {
    const raster = rasters[index];
    const orientation = orientations[index] ?? 0;
    const flipRows = orientation & 1 ? last : 0;
    const flipColumns = orientation & 2 ? last : 0;
    const [rowStride, columnStride] = orientation & 4 ? [1, RASTER_SIZE] : [RASTER_SIZE, 1];
    for (let i = 0, position = 0; i < raster.length; i += 2) {
      const end = position + raster[i];
      const value = raster[i + 1] / 255;
      for (; value > 0 && position < end; position++, lit++) {
        const column = (position & last) ^ flipColumns;
        const row = ((position / RASTER_SIZE) & last) ^ flipRows;
        places[2 * lit] = index * RASTER_PIXELS + row * rowStride + column * columnStride;
        places[2 * lit + 1] = (position / RASTER_PIXELS) | 0;
        values[lit] = value;
      }
      position = end;
    }
  }
  return { places, values };
}

/** The middle of a window, about 300 m across: roughly the lattice cell itself. */
const CORE_MARGIN = 13;
export const CORE_METRES = WINDOW_METRES * (1 - (2 * CORE_MARGIN) / RASTER_SIZE);

const isMiddle = (index: number): boolean =>
  index >= CORE_MARGIN && index < RASTER_SIZE - CORE_MARGIN;
const IS_CORE = Uint8Array.from(
  { length: RASTER_PIXELS },
  (_, pixel) => +(isMiddle(pixel % RASTER_SIZE) && isMiddle(Math.floor(pixel / RASTER_SIZE))),
);

/** The sum of each layer's pixels, and then the same within the core. */
export function inkOf(raster: Raster): Float32Array {
  const sums = new Int32Array(2 * LAYERS.length);
  for (let i = 0, position = 0; i < raster.length; i += 2) {
    const end = position + raster[i];
    const value = raster[i + 1];
    for (; value > 0 && position < end; position++) {
      const layer = (position / RASTER_PIXELS) | 0;
      sums[layer] += value;
      sums[LAYERS.length + layer] += value * IS_CORE[position & (RASTER_PIXELS - 1)];
    }
    position = end;
  }
  return new Float32Array(sums).map((total) => total / 255);
}
