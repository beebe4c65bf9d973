/** Which tiles a run needs, before any of the map is read. */
import type { Area } from '../../core/map/area.js';
import { type Coverage, coverageOfServer } from '../../core/map/coverage.js';
import { LATTICE } from '../../core/map/grids.js';
import { cellsOf } from '../../core/map/pieces.js';
import { rangeOver, type Tile, tileOf, tilesIn } from '../../core/map/tiles.js';
import { getTable } from '../../core/store/arrow.js';
import { getJsonObject } from '../../core/store/objects.js';
import { openStore } from '../../core/store/store.js';
import { checkSize, needTest } from '../plan.js';
import type { Inputs, Run } from '../types.js';

export interface Survey {
  coverage: Coverage;
  area: Area;
  tiles: Tile[];
}

/** `cover` says how much of the user's area the source has; a server has all of it. */
export async function survey(
  { settings, inputs }: Run & { inputs: Inputs },
  cover = coverageOfServer,
): Promise<Survey> {
  const store = await openStore(settings.store);
  const outline = inputs.area && (await getJsonObject(store, inputs.area));
  const coverage = cover(outline?.box, inputs.points?.box);
  const area = { box: coverage.box, rings: outline?.rings };
  const points = (inputs.ports ?? settings.ports) ? undefined : inputs.points;
  const pointTiles = points && new Set(cellsOf(await getTable(store, points)).map(tileOf));
  const tiles = tilesIn(rangeOver(coverage.reach)).filter(needTest(area, pointTiles));
  checkSize(tiles, area, settings.grid ?? LATTICE);
  return { coverage, area, tiles };
}
