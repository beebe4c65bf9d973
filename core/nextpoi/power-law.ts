/** How moves thin out with distance. */
import { groupBy, sum } from '../collections.js';
import { mean } from '../metrics.js';

/** a·dᵏ, with d in km. */
export interface PowerLaw {
  a: number;
  k: number;
}

export const PAPER_LAW: PowerLaw = { a: 10.5, k: -1 };

/** The law is infinite at no distance, and check-ins are placed no better than this anyway. */
export const NEAREST_KM = 0.1;
const BINS_PER_DECADE = 5;

export const spatialInfluence = ({ a, k }: PowerLaw, km: number): number =>
  a * Math.max(km, NEAREST_KM) ** k;

/**
 * Least squares on the logarithms of distance and of the percentage of moves per km. The bins grow
 * geometrically, or the many nearly empty far ones would decide the slope. It needs two bins.
 */
export function fitPowerLaw(distances: readonly number[]): PowerLaw | undefined {
  const edge = (bin: number): number => 10 ** (bin / BINS_PER_DECADE);
  const bins = groupBy(
    distances.filter((km) => km >= NEAREST_KM),
    (km) => Math.floor(BINS_PER_DECADE * Math.log10(km)),
  );
  if (bins.size < 2) return undefined;

  const xs = [...bins.keys()].map((bin) => Math.log(edge(bin + 0.5)));
  const ys = [...bins].map(([bin, { length }]) =>
    Math.log((100 * length) / distances.length / (edge(bin + 1) - edge(bin))),
  );
  const centred = xs.map((x) => x - mean(xs));
  const k = sum(centred.map((x, i) => x * ys[i])) / sum(centred.map((x) => x * x));
  return { a: Math.exp(mean(ys) - k * mean(xs)), k };
}
