/** Splits the map into squares of about 2.5 km, because neighbouring windows overlap. */
import { boxAt, grow, type LatLon, WINDOW_METRES } from '../map/box.js';
import { seeded } from '../random.js';

const BLOCKS_PER_DEGREE = 40;
const HELD_OUT_SHARE = 0.2;

export function blockOf({ lat, lon }: LatLon): number {
  const index = (degrees: number): number => Math.floor((degrees + 180) * BLOCKS_PER_DEGREE);
  return index(lat) * 360 * BLOCKS_PER_DEGREE + index(lon);
}

/** A fifth of the blocks, whatever the seed, so that models of a region are scored alike. */
export function chooseHeldOut(blocks: ReadonlySet<number>): Set<number> {
  const count = Math.ceil(HELD_OUT_SHARE * blocks.size);
  const lots = [...blocks].map((block) => ({ block, lot: seeded('held out', block)() }));
  lots.sort((a, b) => a.lot - b.lot);
  return new Set(lots.slice(0, count).map(({ block }) => block));
}

/** Whether the window shares no ground with any window centred in one of the blocks. */
export function staysClearOf(blocks: ReadonlySet<number>, centre: LatLon): boolean {
  const { west, south, east, north } = grow(boxAt(centre), WINDOW_METRES);
  return [south, north].every((lat) =>
    [west, east].every((lon) => !blocks.has(blockOf({ lat, lon }))),
  );
}
