import type { Box, LatLon } from '../../core/map/box.js';
import { KINDS } from '../../core/map/classes.js';
import { LAYERS, litPixels, type Raster, RASTER_PIXELS } from '../../core/map/raster.js';
import { Scene } from '../../core/map/scene.js';
import { decodeShard } from '../../core/map/shard.js';
import { rangeOver, tileOf } from '../../core/map/tiles.js';
import type { Remote } from '../../core/remote.js';
import { getObject } from '../../core/store/objects.js';
import { openStore } from '../../core/store/store.js';
import { cutExtract, inspectExtract } from '../../datasets/osm/extract.js';
import type { Tag } from '../../datasets/osm/selection.js';
import * as tasks from '../../datasets/osm/tasks.js';
import { newDirectory, newFile } from './files.js';

/** Cuts a map on this thread, and lets a test look through any window of it. */
export async function cut(content: string | Uint8Array, box: Box, portTag?: Tag) {
  const file = newFile('map', content);
  const store = await openStore(newDirectory());
  const job = { file, scratch: newDirectory(), tiles: rangeOver(box), portTag };
  const cutter = { threads: tasks as unknown as Remote<typeof tasks>, onProgress: () => undefined };
  const result = await cutExtract(await inspectExtract(file), job, store.location, cutter);

  const scenes = new Map<number, Scene>();
  for (const { tile, key } of result.shards) {
    scenes.set(tile, new Scene(tile, decodeShard(await getObject(store, key))));
  }
  const sceneAt = (centre: LatLon) => scenes.get(tileOf(centre))!;
  const look = (centre: LatLon) => {
    const view = sceneAt(centre).view(centre);
    const counted = KINDS.flatMap(({ name }, i) =>
      view.counts[i] ? [[name, view.counts[i]]] : [],
    );
    return { ...view, counted: Object.fromEntries(counted) };
  };
  return { ...result, store, sceneAt, look };
}

/** One layer's pixels, row by row from the north. */
export function layerOf(raster: Raster, name: string, orientation = 0) {
  const { places, values } = litPixels([raster], [orientation]);
  const layer = new Array<number>(RASTER_PIXELS).fill(0);
  values.forEach((value, i) => {
    if (LAYERS[places[2 * i + 1]] === name) layer[places[2 * i]] = value;
  });
  return layer;
}
