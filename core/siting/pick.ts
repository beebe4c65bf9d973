/** Chooses a set of sites that do not compete with each other, or with the ports that exist. */
import { type Area, areaHolds } from '../map/area.js';
import { metresBetween } from '../map/box.js';
import type { Cell } from '../map/grids.js';
import { cellsOf } from '../map/pieces.js';
import { getTable } from '../store/arrow.js';
import type { Snapshot } from '../store/snapshot.js';
import { Adviser, findSites, type RecommendedSite } from './adviser.js';
import { InputError } from '../errors.js';

export interface Constraints {
  count?: number;
  /** The least distance to a port or to another chosen site, in metres. */
  spacing?: number;
  include?: Area;
  exclude?: Area;
}

export const DEFAULT_COUNT = 10;
const DEFAULT_SPACING = 300;
const MAX_COUNT = 10_000;

/** Greedy: the best cell that is still allowed, until there are enough or none is left. */
export async function pickSites(
  snapshot: Snapshot,
  { count = DEFAULT_COUNT, spacing = DEFAULT_SPACING, include, exclude }: Constraints = {},
): Promise<RecommendedSite[]> {
  if (count > MAX_COUNT)
    throw new InputError(
      `At most ${MAX_COUNT} sites can be picked. The sites table ranks them all.`,
    );
  const adviser = await Adviser.open(snapshot);
  const picked: Cell[] = [];
  for (const cell of cellsOf(await getTable(snapshot.store, snapshot.partsOf('sites')[0]))) {
    if (picked.length >= count) break;
    if ((include && !areaHolds(include, cell)) || (exclude && areaHolds(exclude, cell))) continue;
    const isClear =
      adviser.network.metresTo(cell) >= spacing &&
      picked.every((other) => metresBetween(cell, other) >= spacing);
    if (isClear) picked.push(cell);
  }
  return adviser.recommend([...(await findSites(snapshot, 'published', picked)).values()]);
}
