/** The web map's raster tiles at zoom 16, and the pictures of windows that are cut from them. */
import { createCanvas, type Image } from '@napi-rs/canvas';
import { type Box, intersection, type LatLon, windowAround } from '../../core/map/box.js';
import { PICTURE_SIZE, packPicture, type Picture } from '../../core/map/picture.js';

const ZOOM = 16;
const SIDE = 2 ** ZOOM;
const TILE_PIXELS = 256;

/** A raster tile's `y * 2^16 + x`. Not to be confused with a shard's Tile. */
export type Xyz = number;

const xAt = (lon: number): number => ((lon + 180) / 360) * SIDE;
const yAt = (lat: number): number =>
  ((1 - Math.asinh(Math.tan((lat * Math.PI) / 180)) / Math.PI) / 2) * SIDE;

export function centreOfXyz(xyz: Xyz): LatLon {
  const [x, y] = [xyz % SIDE, Math.floor(xyz / SIDE)].map((index) => (index + 0.5) / SIDE);
  return { lon: 360 * x - 180, lat: (Math.atan(Math.sinh(Math.PI * (1 - 2 * y))) * 180) / Math.PI };
}

/** About how many raster tiles the two boxes have in common. */
export function xyzTilesIn(a: Box, b: Box): number {
  const box = intersection(a, b);
  return box ? (xAt(box.east) - xAt(box.west)) * (yAt(box.south) - yAt(box.north)) : 0;
}

export function fillTemplate(template: string, xyz: Xyz): string {
  const y = Math.floor(xyz / SIDE);
  return template
    .replaceAll('{z}', String(ZOOM))
    .replaceAll('{x}', String(xyz % SIDE))
    .replaceAll('{y}', String(y))
    .replaceAll('{-y}', String(SIDE - 1 - y));
}

/** A window's sides in tile units, and the tiles under it with their places in the mosaic. */
interface Frame extends Record<'left' | 'top' | 'width' | 'height', number> {
  tiles: { xyz: Xyz; column: number; row: number }[];
}

export function frameOf(centre: LatLon): Frame {
  const { west, south, east, north } = windowAround(centre);
  const [left, top, right, bottom] = [xAt(west), yAt(north), xAt(east), yAt(south)];
  const [firstX, firstY] = [Math.floor(left), Math.floor(top)];
  const tiles: Frame['tiles'] = [];
  for (let y = firstY; y < bottom; y++) {
    for (let x = firstX; x < right; x++) {
      tiles.push({ xyz: y * SIDE + ((x + SIDE) % SIDE), column: x - firstX, row: y - firstY });
    }
  }
  return {
    left: left - firstX,
    top: top - firstY,
    width: right - left,
    height: bottom - top,
    tiles,
  };
}

export async function cropWindow(
  centre: LatLon,
  imageOf: (xyz: Xyz) => Promise<Image>,
): Promise<Picture> {
  const frame = frameOf(centre);
  const [left, top, width, height] = [frame.left, frame.top, frame.width, frame.height].map(
    (units) => units * TILE_PIXELS,
  );
  // Joined on whole pixels first: tiles scaled one by one would show their seams.
  const mosaic = createCanvas(Math.ceil(left + width), Math.ceil(top + height));
  for (const { xyz, column, row } of frame.tiles) {
    const [x, y] = [column * TILE_PIXELS, row * TILE_PIXELS];
    mosaic.getContext('2d').drawImage(await imageOf(xyz), x, y, TILE_PIXELS, TILE_PIXELS);
  }
  const picture = createCanvas(PICTURE_SIZE, PICTURE_SIZE).getContext('2d');
  picture.fillStyle = 'white';
  picture.fillRect(0, 0, PICTURE_SIZE, PICTURE_SIZE);
  picture.drawImage(mosaic, left, top, width, height, 0, 0, PICTURE_SIZE, PICTURE_SIZE);
  return packPicture(picture.getImageData(0, 0, PICTURE_SIZE, PICTURE_SIZE).data);
}
