import { InputError } from '../core/errors.js';
import { holds, WORLD } from '../core/map/box.js';
import type { Cell } from '../core/map/grids.js';
import { readPlaces } from './places.js';

/** The user's own cells. Every row must become one, so a doubtful row is an error. */
export async function readPoints(file: string): Promise<Cell[]> {
  const places = await readPlaces(file, {
    id: ['id', 'cell id', 'point id', 'site id', 'station id', 'name'],
  });
  const hasIds = places.some(({ id }) => id);
  const rowsById = new Map<string, number>();
  return places.map(({ id, position }, index) => {
    const row = index + 1;
    if (!position) throw new InputError(`row ${row} has no position.`);
    if (!holds(WORLD, position)) throw new InputError(`row ${row} lies beyond 85° of latitude.`);
    if (!hasIds) return { id: String(row), ...position };
    if (!id) throw new InputError(`row ${row} has no id.`);
    const earlier = rowsById.get(id);
    if (earlier)
      throw new InputError(`rows ${earlier} and ${row} have the same id, ${JSON.stringify(id)}.`);
    rowsById.set(id, row);
    return { id, ...position };
  });
}
