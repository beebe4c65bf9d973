import type { Spot } from '../data.js';

/** Each chosen place, and whether it is added (1) or subtracted (-1). */
export type Query = Map<Spot, 1 | -1>;

export class Likeness {
  private readonly vectors: Map<Spot, Int8Array>;

  constructor(spots: readonly Spot[]) {
    this.vectors = new Map(
      spots.map((spot) => [spot, Int8Array.from(atob(spot.vector), (byte) => byte.charCodeAt(0))]),
    );
  }

  /** The cosine between each place and the sum of the query's. */
  to(query: Query): Map<Spot, number> {
    const sum: number[] = [];
    for (const [spot, sign] of query)
      this.vectors.get(spot)?.forEach((value, d) => (sum[d] = (sum.at(d) ?? 0) + sign * value));
    const length = 127 * (Math.hypot(...sum) || 1);
    return new Map(
      [...this.vectors].map(([spot, vector]) => [
        spot,
        sum.reduce((dot, value, d) => dot + value * vector[d], 0) / length,
      ]),
    );
  }
}
