import { cellToLatLng, getHexagonAreaAvg, getHexagonEdgeLengthAvg, polygonToCells } from 'h3-js';
import { type Box, grow, type LatLon, metresBetween } from './box.js';
import { type Tile, tileBox, tileOf } from './tiles.js';

export interface Cell extends LatLon {
  id: string;
}

export type Grid = `h3:${number}` | 'jis';

/** Models train on this grid and `context` pools it, whichever cells the user asks for. */
export const LATTICE_RESOLUTION = 9;
export const LATTICE: Grid = `h3:${LATTICE_RESOLUTION}`;

/** Where JIS X 0410's two-digit codes are defined. */
export const JIS_DOMAIN: Box = { west: 100, south: 0, east: 180, north: 66.65 };
const JIS_ROWS_PER_DEGREE = 240;
const JIS_COLUMNS_PER_DEGREE = 160;

const resolutionOf = (grid: Grid): number => Number(grid.slice('h3:'.length));

function h3Cells(box: Box, resolution: number): Cell[] {
  // The margin keeps H3's own edge rule out of it: tileOf alone says which tile owns a centre.
  const { west, south, east, north } = grow(box, getHexagonEdgeLengthAvg(resolution, 'm') / 10);
  const corners = [
    [south, west],
    [south, east],
    [north, east],
    [north, west],
  ];
  return polygonToCells(corners, resolution)
    .sort()
    .map((id) => {
      const [lat, lon] = cellToLatLng(id);
      return { id, lat, lon };
    });
}

/** The nine digits of a half mesh: first level, then its 8 × 8, 10 × 10 and 2 × 2 divisions. */
function jisCode(row: number, column: number): string {
  const digit = (index: number, size: number, base: number): number =>
    Math.floor(index / size) % base;
  const first = [row, column].map((index) => String(digit(index, 160, 100)).padStart(2, '0'));
  const second = [row, column].map((index) => digit(index, 20, 8));
  const third = [row, column].map((index) => digit(index, 2, 10));
  return [...first, ...second, ...third, 1 + 2 * (row % 2) + (column % 2)].join('');
}

function jisCells(box: Box): Cell[] {
  const rowAt = (lat: number): number => Math.round(lat * JIS_ROWS_PER_DEGREE);
  const columnAt = (lon: number): number => Math.round((lon - 100) * JIS_COLUMNS_PER_DEGREE);
  const cells: Cell[] = [];
  for (let row = rowAt(box.south); row < rowAt(box.north); row++) {
    for (let column = columnAt(box.west); column < columnAt(box.east); column++) {
      cells.push({
        id: jisCode(row, column),
        lat: (row + 0.5) / JIS_ROWS_PER_DEGREE,
        lon: 100 + (column + 0.5) / JIS_COLUMNS_PER_DEGREE,
      });
    }
  }
  return cells;
}

/** The grid's cells whose centre lies in the tile. */
export function cellsIn(tile: Tile, grid: Grid): Cell[] {
  const box = tileBox(tile);
  const cells = grid === 'jis' ? jisCells(box) : h3Cells(box, resolutionOf(grid));
  return cells.filter((cell) => tileOf(cell) === tile);
}

/** About how many cells the box holds, without listing them. */
export function estimateCells({ west, south, east, north }: Box, grid: Grid): number {
  if (grid === 'jis') {
    return (north - south) * JIS_ROWS_PER_DEGREE * (east - west) * JIS_COLUMNS_PER_DEGREE;
  }
  const middle = { lat: (south + north) / 2, lon: west };
  const width = metresBetween(middle, { ...middle, lon: east });
  const height = 2 * metresBetween(middle, { ...middle, lat: north });
  return (width * height) / getHexagonAreaAvg(resolutionOf(grid), 'm2');
}
