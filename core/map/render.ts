/** Counts and draws windows, and stores them as pieces. */
import type * as arrow from 'apache-arrow';
import {
  blobs,
  type Columns,
  fixedLists,
  flags,
  integers,
  putTable,
  texts,
} from '../store/arrow.js';
import { getObject } from '../store/objects.js';
import { once } from '../store/steps.js';
import type { Store } from '../store/store.js';
import { CLASSES, KINDS } from './classes.js';
import type { Cell } from './grids.js';
import { hasLabel, LABELS } from './labels.js';
import { MEASURES, measuresOf } from './measures.js';
import { cellColumns, type Piece, type Rendering, type Role } from './pieces.js';
import { Scene } from './scene.js';
import { decodeShard } from './shard.js';

export interface Group {
  roles: Role[];
  cells: Cell[];
}

/** A piece for each group that has cells. The shard is read only if one is not in the store yet. */
export async function renderPieces(
  store: Store,
  { tile, shard }: Pick<Piece, 'tile' | 'shard'>,
  groups: readonly Group[],
): Promise<Piece[]> {
  const pieces: Piece[] = [];
  let scene: Scene | undefined;
  for (const { roles, cells } of groups.filter(({ cells }) => cells.length > 0)) {
    const rendering = await once(store, 'render', [shard, cells], async () => {
      scene ??= new Scene(tile, decodeShard(await getObject(store, shard)));
      return renderCells(store, scene, cells);
    });
    pieces.push({ tile, shard, roles, expected: cells.length, ...rendering });
  }
  return pieces;
}

export async function renderCells(
  store: Store,
  scene: Scene,
  cells: readonly Cell[],
): Promise<Rendering> {
  const views = cells.map((cell) => scene.view(cell));
  const { cell_id, lat, lon } = cellColumns(cells);
  const counts = CLASSES.map(({ name }, i): [string, arrow.Vector] => [
    name,
    integers(views.map((view) => view.counts[i])),
  ]);
  const labels = LABELS.map((label): [string, arrow.Vector] => [
    label.name,
    integers(views.map((view) => +hasLabel(label, view.counts))),
  ]);
  const pois = views.flatMap(({ amenities }, i) =>
    [...amenities].sort().map(([amenity, n]) => ({ id: cells[i].id, amenity, n })),
  );
  const tallies = new Int32Array(views.flatMap((view) => [...view.counts]));

  const tables: Record<keyof Rendering, Columns> = {
    cells: {
      cell_id,
      lat,
      lon,
      blank: flags(views.map(({ isBlank }) => isBlank)),
      in_water: flags(views.map(({ isInWater }) => isInWater)),
    },
    counts: { cell_id, ...Object.fromEntries(counts) },
    labels: { cell_id, ...Object.fromEntries(labels) },
    pois: {
      cell_id: texts(pois.map(({ id }) => id)),
      amenity: texts(pois.map(({ amenity }) => amenity)),
      n: integers(pois.map(({ n }) => n)),
    },
    tallies: {
      counts: fixedLists({ values: tallies, width: KINDS.length }),
      measures: fixedLists({
        values: new Float32Array(views.flatMap(measuresOf)),
        width: MEASURES.length,
      }),
    },
    rasters: { raster: blobs(views.map(({ raster }) => raster)) },
  };
  const parts = Object.entries(tables).map(async ([name, columns]) => [
    name,
    await putTable(store, name, columns),
  ]);
  return Object.fromEntries(await Promise.all(parts)) as Rendering;
}
