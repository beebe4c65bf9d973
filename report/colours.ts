import { ranksOf } from '../core/metrics.js';
import { centroid, principalPlane } from '../core/semantics/statistics.js';
import type { Spot } from './data.js';

/**
 * Each vector's direction from the mean, and a colour. The first principal component sets the
 * lightness and the second runs from blue to orange, which colour-blind readers can tell apart.
 */
export function describeDirections(vectors: number[][]): Pick<Spot, 'vector' | 'colour'>[] {
  if (vectors.length === 0) return [];
  const mean = centroid(vectors);
  const plane = principalPlane(vectors);
  const [first, second] = [0, 1].map((axis) =>
    ranksOf(plane.map((point) => point[axis])).map((rank) => rank / vectors.length),
  );

  return vectors.map((vector, i) => {
    const centred = vector.map((value, d) => value - mean[d]);
    const length = Math.hypot(...centred) || 1;
    const bytes = new Int8Array(centred.map((value) => Math.round((127 * value) / length)));
    const warmth = 2 * second[i] - 1;
    return {
      vector: Buffer.from(bytes.buffer).toString('base64'),
      colour: `oklch(${(0.5 + 0.45 * first[i]).toFixed(2)} ${(0.13 * Math.abs(warmth)).toFixed(2)} ${warmth > 0 ? 65 : 255})`,
    };
  });
}
