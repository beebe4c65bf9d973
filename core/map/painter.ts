/** Draws windows as the standard map would show them. */
import { createCanvas } from '@napi-rs/canvas';
import { getOrAdd } from '../collections.js';
import { getTable, type Part } from '../store/arrow.js';
import { getObject } from '../store/objects.js';
import { once } from '../store/steps.js';
import type { Store } from '../store/store.js';
import { type Box, type LatLon, toUnits, WINDOW_METRES, windowAround } from './box.js';
import type { Tags } from './classes.js';
import type { Geometry, Shape } from './geometry.js';
import { packPicture, type Picture, PICTURE_SIZE, putPictures } from './picture.js';
import { cellsOf, type Piece } from './pieces.js';
import { Scene } from './scene.js';
import { decodeShard } from './shard.js';
import { LAND, type Paint, paintsOf, WATER } from './style.js';

const EQUATOR_METRES_PER_PIXEL = 40_075_016.686 / 256 / 2 ** 16;

export class Painter {
  private readonly context = createCanvas(PICTURE_SIZE, PICTURE_SIZE).getContext('2d');
  private readonly paints = new Map<Tags, Partial<Record<Shape, Paint[]>>>();

  constructor(private readonly scene: Scene) {}

  draw(centre: LatLon): Picture {
    const { context, scene } = this;
    const window = toUnits(windowAround(centre));
    const metresPerPixel = EQUATOR_METRES_PER_PIXEL * Math.cos((centre.lat * Math.PI) / 180);
    const zoom = (metresPerPixel * PICTURE_SIZE) / WINDOW_METRES;

    const marks = new Map<Paint, Geometry[]>();
    for (const { tags, geometry } of scene.featuresNear(window)) {
      const byShape = getOrAdd(this.paints, tags, (): Partial<Record<Shape, Paint[]>> => ({}));
      for (const paint of (byShape[geometry.shape] ??= paintsOf(tags, geometry.shape))) {
        getOrAdd(marks, paint, () => []).push(geometry);
      }
    }
    marks.set({ level: -1, fill: WATER }, [{ shape: 'area', parts: scene.sea }]);

    // Unlike painting over it, this also drops the canvas's record of the window before.
    context.clearRect(0, 0, PICTURE_SIZE, PICTURE_SIZE);
    context.fillStyle = LAND;
    context.fillRect(0, 0, PICTURE_SIZE, PICTURE_SIZE);
    for (const [paint, geometries] of [...marks].sort(([a], [b]) => a.level - b.level)) {
      const { fill, stroke, width = 0, dashes = [] } = paint;
      if (fill) context.fillStyle = fill;
      if (stroke) context.strokeStyle = stroke;
      context.lineWidth = width * zoom;
      context.lineJoin = 'bevel';
      context.lineCap = dashes.length > 0 ? 'butt' : 'round';
      context.setLineDash(dashes.map((length) => length * zoom));
      for (const geometry of geometries) {
        this.trace(geometry, window, (width * zoom) / 2);
        if (fill) context.fill('evenodd');
        if (stroke) context.stroke();
      }
    }
    return packPicture(context.getImageData(0, 0, PICTURE_SIZE, PICTURE_SIZE).data);
  }

  private trace({ shape, parts }: Geometry, window: Box, radius: number): void {
    const { context } = this;
    const scaleX = PICTURE_SIZE / (window.east - window.west);
    const scaleY = PICTURE_SIZE / (window.north - window.south);
    context.beginPath();
    for (const path of parts) {
      for (let i = 0; i < path.length; i += 2) {
        const x = (path[i] - window.west) * scaleX;
        const y = (window.north - path[i + 1]) * scaleY;
        if (shape === 'point') context.rect(x - radius, y - radius, 2 * radius, 2 * radius);
        else if (i === 0) context.moveTo(x, y);
        else context.lineTo(x, y);
      }
    }
  }
}

type Drawable = Pick<Piece, 'tile' | 'shard' | 'cells' | 'pictures'>;

export async function painterOf(store: Store, { tile, shard }: Drawable): Promise<Painter> {
  return new Painter(new Scene(tile, decodeShard(await getObject(store, shard))));
}

/** The pictures that the piece came with, or else ones drawn from its shard. */
export async function picturesOf(store: Store, piece: Drawable): Promise<Part> {
  return (
    piece.pictures ??
    once(store, 'render', ['pictures', piece.shard, piece.cells], async () => {
      const painter = await painterOf(store, piece);
      const cells = cellsOf(await getTable(store, piece.cells));
      return putPictures(
        store,
        cells.map((cell) => painter.draw(cell)),
      );
    })
  );
}
