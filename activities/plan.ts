import { chunked, groupBy, sum } from '../core/collections.js';
import { InputError } from '../core/errors.js';
import { type Area, areaHolds, areaWithin } from '../core/map/area.js';
import { type Box, covers, formatBox, grow, holds, intersection, union } from '../core/map/box.js';
import { CONTEXT_METRES } from '../core/map/coverage.js';
import { type Cell, estimateCells, type Grid, JIS_DOMAIN, LATTICE } from '../core/map/grids.js';
import { cellColumns, cellsOf } from '../core/map/pieces.js';
import { type Tile, tileBox, tileOf, tilesNear } from '../core/map/tiles.js';
import { getPorts, type Port, portColumns } from '../core/siting/ports.js';
import { getTable, putTable } from '../core/store/arrow.js';
import { getJsonObject, putJsonObject } from '../core/store/objects.js';
import { openStore } from '../core/store/store.js';
import type { Batch, Crawl, Inputs, Plan, PlannedShard, Run } from './types.js';

/** Japan's land has about 3.6 million cells of h3:9. */
const MAX_CELLS = 20_000_000;

/** A larger region gets larger batches, not more, so a workflow's history has a fixed bound. */
const MAX_BATCHES = 128;
const MIN_BATCH_SHARDS = 2;

/** A point that the user did not rule out must get a true answer, so it must be on the map. */
function pointsWithin(points: Cell[], area: Area, isChosen: boolean, notes: string[]): Cell[] {
  const inside = points.filter((point) => areaHolds(area, point));
  const share = `${points.length - inside.length} of the ${points.length} points`;
  const stray = points.find((point) => !areaHolds(area, point));
  if (stray && (!isChosen || inside.length === 0)) {
    throw new InputError(
      `${share} lie outside the ${isChosen ? 'area' : 'extract'} (${formatBox(area.box)}), such as ` +
        `${JSON.stringify(stray.id)} at ${stray.lat},${stray.lon}. Remove them, or choose the rest with --bbox.`,
    );
  }
  if (stray) notes.push(`Points: ${share} lie outside the area.`);
  return inside;
}

function portsWithin(ports: Port[], area: Area, location: string, notes: string[]): Port[] {
  const inside = ports.filter((port) => areaHolds(area, port));
  if (inside.length === 0) {
    const looksSwapped = ports.some(({ lat, lon }) => holds(area.box, { lat: lon, lon: lat }));
    throw new InputError(
      `${location} has no port inside the area (${formatBox(area.box)}).` +
        (looksSwapped ? ' Latitude and longitude look swapped.' : ''),
    );
  }
  if (inside.length < ports.length) {
    notes.push(`Ports: ${ports.length - inside.length} of ${ports.length} lie outside the area.`);
  }
  return inside;
}

/** Points need only their surroundings, unless there are ports to learn from across the area. */
export function needTest(area: Area, pointTiles?: Iterable<Tile>): (tile: Tile) => boolean {
  if (!pointTiles) return (tile) => !!areaWithin(area, grow(tileBox(tile), CONTEXT_METRES));
  const near = new Set([...pointTiles].flatMap((tile) => tilesNear(tile, CONTEXT_METRES)));
  return (tile) => near.has(tile);
}

export function checkSize(tiles: Tile[], area: Area, grid: Grid): void {
  if (grid === 'jis' && !covers(JIS_DOMAIN, area.box)) {
    throw new InputError(
      `The jis grid is defined only within ${formatBox(JIS_DOMAIN)}. Use h3:9 here.`,
    );
  }
  const boxes = tiles.flatMap((tile) => intersection(tileBox(tile), area.box) ?? []);
  const cells = Math.max(
    ...[grid, LATTICE].map((grid) => sum(boxes.map((box) => estimateCells(box, grid)))),
  );
  if (cells > MAX_CELLS) {
    throw new InputError(
      `The area has about ${Math.round(cells / 1e6)} million cells, and a region may have ` +
        `${MAX_CELLS / 1e6} million. Narrow it with --area, or choose a coarser --grid.`,
    );
  }
}

/** Decides which shards are needed, and deals them into batches. */
export async function plan({
  settings,
  inputs,
  crawl,
}: Run & { inputs: Inputs; crawl: Crawl }): Promise<Plan> {
  const store = await openStore(settings.store);
  const { box, reach } = crawl.coverage;
  const area: Area = { box, rings: inputs.area && (await getJsonObject(store, inputs.area)).rings };
  const notes = [...(crawl.notes ?? [])];

  const listed = inputs.ports ?? crawl.ports;
  const ports =
    listed && portsWithin(await getPorts(store, listed), area, settings.ports ?? '', notes);
  const points = inputs.points && cellsOf(await getTable(store, inputs.points));
  const pointsByTile =
    points && groupBy(pointsWithin(points, area, Boolean(inputs.area), notes), tileOf);

  const isNeeded = needTest(area, ports ? undefined : pointsByTile?.keys());
  const needed = (await getJsonObject(store, crawl.shards)).filter(({ tile }) => isNeeded(tile));
  if (!needed.some(({ tile }) => areaWithin(area, tileBox(tile)))) {
    throw new InputError(`The area lies outside the extract (${formatBox(reach)}).`);
  }
  const grid = points ? undefined : (settings.grid ?? LATTICE);
  checkSize(
    needed.map(({ tile }) => tile),
    area,
    grid ?? LATTICE,
  );

  const planned: PlannedShard[] = [];
  for (const { tile, key } of needed) {
    const own = pointsByTile?.get(tile);
    planned.push({
      tile,
      shard: key,
      points: own && (await putTable(store, 'points', cellColumns(own))),
    });
  }

  const batches: Plan['batches'] = [];
  for (const shards of chunked(
    planned,
    Math.max(MIN_BATCH_SHARDS, Math.ceil(planned.length / MAX_BATCHES)),
  )) {
    const span = shards
      .map(({ tile }) => tileBox(tile))
      .reduce<Box>(union, tileBox(shards[0].tile));
    const batch: Batch = {
      shards,
      grid,
      reach,
      area: areaWithin(area, grow(span, 1)) ?? { box, rings: [] },
    };
    batches.push({ key: await putJsonObject(store, 'batch', batch), shards: shards.length });
  }
  return { batches, ports: ports && (await putTable(store, 'ports', portColumns(ports))), notes };
}
