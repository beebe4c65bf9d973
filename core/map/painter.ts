/** Draws windows as the standard map would show them. */
import { createCanvas, type SKRSContext2D } from '@napi-rs/canvas';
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
/** In pixels. Thinner strokes and dots would only muddy a map of a whole city. */
const THINNEST = 0.35;

export class Painter {
  private readonly context = createCanvas(PICTURE_SIZE, PICTURE_SIZE).getContext('2d');
  private readonly paints = new Map<Tags, Partial<Record<Shape, Paint[]>>>();

  constructor(private readonly scene: Scene) {}

  draw(centre: LatLon): Picture {
    const { context } = this;
    const metresPerPixel = EQUATOR_METRES_PER_PIXEL * Math.cos((centre.lat * Math.PI) / 180);
    // Unlike painting over it, this also drops the canvas's record of the window before.
    context.clearRect(0, 0, PICTURE_SIZE, PICTURE_SIZE);
    this.paint(
      context,
      toUnits(windowAround(centre)),
      (metresPerPixel * PICTURE_SIZE) / WINDOW_METRES,
    );
    return packPicture(context.getImageData(0, 0, PICTURE_SIZE, PICTURE_SIZE).data);
  }

  /**
   * Fills the canvas with a box given in units. `zoom` is its scale against zoom 16's. Areas under
   * `speckPixels` across are left out.
   */
  paint(context: SKRSContext2D, window: Box, zoom: number, speckPixels = 0): void {
    const { scene } = this;
    const speck = (speckPixels * (window.north - window.south)) / context.canvas.height;
    const marks = new Map<Paint, Geometry[]>();
    for (const { tags, geometry } of scene.featuresNear(window, speck)) {
      const byShape = getOrAdd(this.paints, tags, (): Partial<Record<Shape, Paint[]>> => ({}));
      for (const paint of (byShape[geometry.shape] ??= paintsOf(tags, geometry.shape))) {
        getOrAdd(marks, paint, () => []).push(geometry);
      }
    }
    marks.set({ level: -1, fill: WATER }, [{ shape: 'area', parts: scene.sea }]);

    context.fillStyle = LAND;
    context.fillRect(0, 0, context.canvas.width, context.canvas.height);
    for (const [paint, geometries] of [...marks].sort(([a], [b]) => a.level - b.level)) {
      const { fill, stroke, width = 0, dashes = [] } = paint;
      const isVisible = width * zoom >= THINNEST;
      if (!isVisible && width > 0 && !(fill && stroke)) continue;
      if (fill) context.fillStyle = fill;
      if (stroke) context.strokeStyle = stroke;
      context.lineWidth = width * zoom;
      context.lineJoin = 'bevel';
      context.lineCap = dashes.length > 0 ? 'butt' : 'round';
      context.setLineDash(dashes.map((length) => length * zoom));
      for (const geometry of geometries) {
        trace(context, geometry, window, (width * zoom) / 2);
        if (fill) context.fill('evenodd');
        if (stroke && isVisible) context.stroke();
      }
    }
  }
}

function trace(
  context: SKRSContext2D,
  { shape, parts }: Geometry,
  window: Box,
  radius: number,
): void {
  const scaleX = context.canvas.width / (window.east - window.west);
  const scaleY = context.canvas.height / (window.north - window.south);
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

export async function painterOf(
  store: Store,
  { tile, shard }: Pick<Piece, 'tile' | 'shard'>,
): Promise<Painter> {
  return new Painter(new Scene(tile, decodeShard(await getObject(store, shard))));
}

/** The pictures that the piece came with, or else ones drawn from its shard. */
export async function picturesOf(store: Store, piece: Piece): Promise<Part> {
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
