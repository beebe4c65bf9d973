/** A window as plain numbers on a log scale: the encoder's targets, and the site model's features. */
import { KINDS } from './classes.js';
import { inkOf } from './raster.js';
import type { View } from './scene.js';

const names = KINDS.map(({ name }) => name);

export interface Measure {
  kind: string;
  /** `count` and `core` count features, in the window and in its middle; `extent` is area or length. */
  of: 'count' | 'core' | 'extent';
}

export const MEASURES: readonly Measure[] = (['count', 'core', 'extent'] as const).flatMap((of) =>
  names.map((kind) => ({ kind, of })),
);

export function measuresOf({ counts, coreCounts, raster }: View): number[] {
  const ink = inkOf(raster);
  // The layers begin with one for each kind.
  const extents = names.map((_, kind) => Math.log1p(ink[kind]) / 2);
  return [...Array.from(counts, Math.log1p), ...Array.from(coreCounts, Math.log1p), ...extents];
}
