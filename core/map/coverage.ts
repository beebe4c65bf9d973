import { InputError } from '../errors.js';
import { type Box, formatBox, grow, intersection, union, WORLD } from './box.js';
import { rangeOver, sizeOf } from './tiles.js';

/** How far a cell's surroundings go. */
export const CONTEXT_METRES = 2000;

/** The box of Japan, islands included, has about 330,000. */
const MAX_TILES = 1_000_000;

export interface Coverage {
  /** Where there are cells. */
  box: Box;
  /** The box and its surroundings, as far as the source has them. */
  reach: Box;
}

export interface Extents {
  source: Box;
  /** Whether the source states its box. If not, the user's area is a better guide than its features. */
  isDeclared: boolean;
  area?: Box;
  points?: Box;
}

function outside(what: string, wanted: Box, source: Box): InputError {
  const swapped = {
    west: wanted.south,
    south: wanted.west,
    east: wanted.north,
    north: wanted.east,
  };
  const hint = intersection(source, swapped) ? ' Latitude and longitude look swapped.' : '';
  return new InputError(
    `${what} (${formatBox(wanted)}) outside the extract (${formatBox(source)}).${hint}`,
  );
}

export function coverageOf({ source, isDeclared, area, points }: Extents): Coverage {
  if (area && !intersection(source, area)) throw outside('The area lies', area, source);
  if (points && !intersection(source, points)) throw outside('The points lie', points, source);

  const mapped = intersection(isDeclared ? source : union(area ?? points, source), WORLD);
  const box = mapped && intersection(area ?? mapped, mapped);
  if (!box) throw new InputError('The area lies beyond 85° of latitude.');
  const reach = intersection(grow(box, CONTEXT_METRES), mapped) ?? box;
  if (sizeOf(rangeOver(reach)) > MAX_TILES) {
    throw new InputError(
      `The area (${formatBox(box)}) is too large for one region. Narrow it with --bbox or --area.`,
    );
  }
  return { box, reach };
}

/** A server declares no box, so the user's area is all there is to go by. */
export function coverageOfServer(area?: Box, points?: Box): Coverage {
  const wanted = area ?? (points && grow(points, CONTEXT_METRES));
  return coverageOf({ source: WORLD, isDeclared: true, area: wanted });
}
