/** The report's basemap: a few images, painted from the snapshot's own shards. */
import { groupBy } from '../core/collections.js';
import { type Box, centreOf, METRES_PER_DEGREE, toUnits, union } from '../core/map/box.js';
import type { Piece } from '../core/map/pieces.js';
import { COLUMNS, tileBox, TILES_PER_DEGREE } from '../core/map/tiles.js';
import { type ObjectKey, putObject } from '../core/store/objects.js';
import { once } from '../core/store/steps.js';
import type { Store } from '../core/store/store.js';

/** About 4 m to a pixel. A larger region gets coarser sheets, not more of them. */
const SHEET_PIXELS = 1280;
const MAX_SHEETS = 48;
const QUALITY = 55;
/** On a coarse sheet most features are houses that would not show, and each costs a call to Skia. */
const SPECK_PIXELS = 2;
/** Keeps the main roads visible on a country's sheets. */
const LEAST_ZOOM = 0.045;
const ZOOM_16_METRES_PER_PIXEL = 2.389;

export interface SheetPlan {
  shards: Pick<Piece, 'tile' | 'shard'>[];
  /** A tile's height. */
  pixels: number;
}

export interface PaintedSheet {
  box: Box;
  image: ObjectKey;
}

export function planSheets(pieces: readonly Piece[]): SheetPlan[] {
  const shards = [...new Map(pieces.map(({ tile, shard }) => [tile, { tile, shard }])).values()];
  for (let side = 1; ; side *= 2) {
    const sheets = groupBy(shards, ({ tile }) =>
      [tile / COLUMNS, tile % COLUMNS].map((index) => Math.floor(index / side)).join(),
    );
    if (sheets.size <= MAX_SHEETS)
      return [...sheets.values()].map((own) => ({
        shards: own,
        pixels: Math.ceil(SHEET_PIXELS / side),
      }));
  }
}

export function paintSheet(store: Store, plan: SheetPlan): Promise<PaintedSheet> {
  return once(store, 'report', plan, async () => {
    const [{ createCanvas }, { painterOf }] = await Promise.all([
      import('@napi-rs/canvas'),
      import('../core/map/painter.js'),
    ]);
    const box = plan.shards
      .map(({ tile }) => tileBox(tile))
      .reduce<Box>(union, tileBox(plan.shards[0].tile));
    const narrowing = Math.cos((centreOf(box).lat * Math.PI) / 180);
    const [width, height] = [Math.ceil(plan.pixels * narrowing), plan.pixels];
    const across = (degrees: number): number => Math.round(degrees * TILES_PER_DEGREE) * width;
    const down = (degrees: number): number => Math.round(degrees * TILES_PER_DEGREE) * height;
    const zoom =
      (ZOOM_16_METRES_PER_PIXEL * narrowing * height * TILES_PER_DEGREE) / METRES_PER_DEGREE;

    const sheet = createCanvas(across(box.east - box.west), down(box.north - box.south));
    for (const shard of plan.shards) {
      const own = tileBox(shard.tile);
      const tile = createCanvas(width, height).getContext('2d');
      (await painterOf(store, shard)).paint(
        tile,
        toUnits(own),
        Math.max(zoom, LEAST_ZOOM),
        SPECK_PIXELS,
      );
      sheet
        .getContext('2d')
        .putImageData(
          tile.getImageData(0, 0, width, height),
          across(own.west - box.west),
          down(box.north - own.north),
        );
    }
    return {
      box,
      image: await putObject(store, 'basemap', 'webp', await sheet.encode('webp', QUALITY)),
    };
  });
}
