/** Pictures of windows on one page. Each group starts a new row. */
import { type Canvas, createCanvas } from '@napi-rs/canvas';
import { escape } from 'html-escaper';
import { chunked } from '../collections.js';
import { type Picture, PICTURE_SIZE as SIZE, unpackPicture } from './picture.js';

export interface Panel {
  picture: Picture;
  caption: string;
}

const COLUMNS = 5;
const GAP = 8;
const LINE = 18;
const CREDIT = '© OpenStreetMap contributors';

function canvasOf(picture: Picture): Canvas {
  const canvas = createCanvas(SIZE, SIZE);
  const context = canvas.getContext('2d');
  const image = context.createImageData(SIZE, SIZE);
  image.data.fill(255);
  unpackPicture(picture).forEach((byte, i) => (image.data[i + Math.floor(i / 3)] = byte));
  context.putImageData(image, 0, 0);
  return canvas;
}

type Placed<T> = { x: number; y: number; content: T }[];

function layOut(
  groups: Panel[][],
): Record<'width' | 'height', number> & { images: Placed<Canvas>; texts: Placed<string> } {
  const rows = groups.flatMap((panels) => chunked(panels, COLUMNS));
  const placed = rows.flatMap((panels, row) =>
    panels.map((panel, column) => ({
      ...panel,
      x: GAP + column * (SIZE + GAP),
      y: GAP + row * (SIZE + LINE + GAP),
    })),
  );
  const height = GAP + rows.length * (SIZE + LINE + GAP) + LINE;
  return {
    width: GAP + Math.max(...rows.map(({ length }) => length)) * (SIZE + GAP),
    height,
    images: placed.map(({ x, y, picture }) => ({ x, y, content: canvasOf(picture) })),
    texts: [
      ...placed.map(({ x, y, caption }) => ({
        x,
        y: y + SIZE + 14,
        content: caption.slice(0, 36),
      })),
      { x: GAP, y: height - GAP, content: CREDIT },
    ],
  };
}

const escaped = (text: string): string => escape(text.replace(/\p{Cc}/gu, ' '));

export function sheetAsSvg(groups: Panel[][]): string {
  const { width, height, images, texts } = layOut(groups);
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}" font-family="sans-serif" font-size="12">`,
    '<rect width="100%" height="100%" fill="white"/>',
    ...images.map(
      ({ x, y, content }) =>
        `<image x="${x}" y="${y}" width="${SIZE}" height="${SIZE}" href="${content.toDataURL()}"/>`,
    ),
    ...texts.map(({ x, y, content }) => `<text x="${x}" y="${y}">${escaped(content)}</text>`),
    '</svg>',
  ].join('\n');
}

export function sheetAsPng(groups: Panel[][]): Uint8Array {
  const { width, height, images, texts } = layOut(groups);
  const canvas = createCanvas(width, height);
  const context = canvas.getContext('2d');
  context.fillStyle = 'white';
  context.fillRect(0, 0, width, height);
  context.fillStyle = 'black';
  context.font = '12px "DejaVu Sans", Helvetica, Arial, sans-serif';
  for (const { x, y, content } of images) context.drawImage(content, x, y);
  for (const { x, y, content } of texts) context.fillText(content, x, y);
  return canvas.toBuffer('image/png');
}
