/** Spatial folds. Neighbouring windows overlap, so a whole district goes to one fold. */
import { cellToParent } from 'h3-js';
import { groupBy, range } from '../collections.js';
import type { LatLon } from '../map/box.js';
import { summarise } from '../metrics.js';
import { seeded, shuffled } from '../random.js';
import { latticeCellOf } from './sites.js';

export const FOLD_COUNT = 5;

/** Districts are H3 cells of about 5 km², or smaller where the ports are too close for five folds. */
const RESOLUTIONS = [7, 8, 9];
const RESAMPLES = 40;

export interface Folds {
  resolution: number;
  /** The districts with a port. */
  byDistrict: Partial<Record<string, number>>;
}

const districtOf = (place: LatLon, resolution: number): string =>
  cellToParent(latticeCellOf(place), resolution);

/** Deals the districts in turn, the ones with most ports first, so that the folds are alike. */
export function foldsFor(ports: readonly LatLon[]): Folds {
  const districtsAt = (resolution: number): Map<string, LatLon[]> =>
    groupBy(ports, (port) => districtOf(port, resolution));
  const resolution =
    RESOLUTIONS.find((each) => districtsAt(each).size >= FOLD_COUNT) ?? Math.max(...RESOLUTIONS);
  const districts = shuffled(
    [...districtsAt(resolution)].sort(([a], [b]) => a.localeCompare(b)),
    seeded('folds'),
  ).sort(([, a], [, b]) => b.length - a.length);
  return {
    resolution,
    byDistrict: Object.fromEntries(districts.map(([district], i) => [district, i % FOLD_COUNT])),
  };
}

export function foldOf({ resolution, byDistrict }: Folds, place: LatLon): number {
  const district = districtOf(place, resolution);
  return byDistrict[district] ?? Math.floor(FOLD_COUNT * seeded('fold', district)());
}

/** For each fold, what `learn` makes of the places outside it. */
export function learnByFold<Place extends LatLon, Learned>(
  folds: Folds,
  places: readonly Place[],
  learn: (others: Place[]) => Learned,
): Learned[] {
  const own = places.map((place) => foldOf(folds, place));
  return range(FOLD_COUNT).map((fold) => learn(places.filter((_, i) => own[i] !== fold)));
}

/** A statistic of all the places, and its spread when whole districts are drawn with replacement. */
export function withSpread(
  folds: Folds,
  places: readonly LatLon[],
  statistic: (rows: number[]) => number,
): { value: number; sd?: number } {
  const rows = range(places.length);
  const districts = [...groupBy(rows, (i) => districtOf(places[i], folds.resolution)).values()];
  const random = seeded('resamples');
  const resampled = range(RESAMPLES).map(() =>
    statistic(districts.flatMap(() => districts[Math.floor(random() * districts.length)])),
  );
  return { value: statistic(rows), sd: summarise(resampled.filter(Number.isFinite)).sd };
}
