/**
 * Draws a window's layers with exact coverage and no allocation per feature.
 *
 * An edge of an area only records how it changes the coverage of the pixels to its right, and one
 * running sum per row fills every area of the layer at once. The method is from Raph Levien's
 * font-rs.
 */
import type { Box } from './box.js';
import { type Path, spanInside } from './geometry.js';
import { LAYERS, type Raster, RASTER_PIXELS, RASTER_SIZE as SIZE } from './raster.js';

/** An edge on the window's east side writes up to two places past the row's last pixel. */
const EDGE_ROW = SIZE + 2;
const FRAME: Box = { west: 0, south: 0, east: SIZE, north: SIZE };

/** Four dots fill a pixel, and so does a line that crosses it twice. */
const DOT_INK = 1 / 4;
const LINE_INK = 1 / 2;

/** Anything more than rounding noise is at least this bright, so that small things stay visible. */
const FAINTEST = 64;
const NOISE = 1e-4;

export class Canvas {
  private readonly edges = new Float32Array(LAYERS.length * SIZE * EDGE_ROW);
  private readonly ink = new Float32Array(LAYERS.length * RASTER_PIXELS);
  /** For each row of each layer. Most stay empty. */
  private readonly isDrawn = new Uint8Array(LAYERS.length * SIZE);
  private readonly encoded = new Uint8Array(2 * LAYERS.length * RASTER_PIXELS);
  private west = 0;
  private north = 0;
  private scaleX = 0;
  private scaleY = 0;

  /** Points the canvas at a window, given in the units of a Path. */
  show(window: Box): void {
    this.west = window.west;
    this.north = window.north;
    this.scaleX = SIZE / (window.east - window.west);
    this.scaleY = SIZE / (window.north - window.south);
  }

  dot(layer: number, x: number, y: number): void {
    const column = (x - this.west) * this.scaleX;
    const row = (this.north - y) * this.scaleY;
    if (column >= 0 && column <= SIZE && row >= 0 && row <= SIZE) {
      this.addInk(layer, column, row, DOT_INK);
    }
  }

  stroke(layer: number, path: Path, start: number, end: number): void {
    const { west, north, scaleX, scaleY } = this;
    for (let i = start + 2; i < end; i += 2) {
      const x = (path[i - 2] - west) * scaleX;
      const y = (north - path[i - 1]) * scaleY;
      const dx = (path[i] - path[i - 2]) * scaleX;
      const dy = (path[i - 1] - path[i + 1]) * scaleY;
      const span = spanInside(FRAME, x, y, x + dx, y + dy);
      if (!span) continue;

      const share = span[1] - span[0];
      const length = share * Math.sqrt(dx * dx + dy * dy);
      const steps = Math.ceil(2 * length);
      for (let step = 0; step < steps; step++) {
        const along = span[0] + (share * (step + 0.5)) / steps;
        this.addInk(layer, x + along * dx, y + along * dy, (LINE_INK * length) / steps);
      }
    }
  }

  fill(layer: number, ring: Path, start: number, end: number): void {
    const { west, north, scaleX, scaleY } = this;
    let x0 = (ring[start] - west) * scaleX;
    let y0 = (north - ring[start + 1]) * scaleY;
    for (let i = start + 2; i < end; i += 2) {
      const x1 = (ring[i] - west) * scaleX;
      const y1 = (north - ring[i + 1]) * scaleY;
      const top = Math.max(0, Math.min(y0, y1));
      const bottom = Math.min(SIZE, Math.max(y0, y1));
      const slope = (x1 - x0) / (y1 - y0);
      for (let y = top; y < bottom;) {
        const row = y | 0;
        const next = Math.min(row + 1, bottom);
        const from = x0 + (y - y0) * slope;
        const to = x0 + (next - y0) * slope;
        const height = y1 > y0 ? next - y : y - next;
        this.addEdge(layer * SIZE + row, Math.min(from, to), Math.max(from, to), height);
        y = next;
      }
      x0 = x1;
      y0 = y1;
    }
  }

  /** Spreads the height of an edge's stretch within one row over the pixels that it crosses. */
  private addEdge(row: number, left: number, right: number, height: number): void {
    const { edges } = this;
    if (left >= SIZE) return;
    const rowStart = row * EDGE_ROW;
    this.isDrawn[row] = 1;
    if (right <= 0) {
      edges[rowStart] += height;
      return;
    }
    right = Math.max(right, left + 1e-6);
    const heightPerPixel = height / (right - left);
    if (left < 0) edges[rowStart] -= left * heightPerPixel;
    for (let x = Math.max(left, 0), end = Math.min(right, SIZE); x < end;) {
      const column = x | 0;
      const next = Math.min(column + 1, end);
      const share = (next - x) * heightPerPixel;
      const uncovered = (x + next) / 2 - column;
      edges[rowStart + column] += share * (1 - uncovered);
      edges[rowStart + column + 1] += share * uncovered;
      x = next;
    }
  }

  private addInk(layer: number, x: number, y: number, amount: number): void {
    const row = layer * SIZE + Math.min(y | 0, SIZE - 1);
    this.isDrawn[row] = 1;
    this.ink[row * SIZE + Math.min(x | 0, SIZE - 1)] += amount;
  }

  /** Returns what was drawn and wipes the canvas. */
  finish(): Raster {
    const { edges, ink, encoded, isDrawn } = this;
    let length = 0;
    let value = 0;
    let run = 0;
    const endRun = (): void => {
      for (; run > 0; run -= 255) {
        encoded[length++] = Math.min(run, 255);
        encoded[length++] = value;
      }
      run = 0;
    };

    for (let row = 0; row < isDrawn.length; row++) {
      if (!isDrawn[row]) {
        if (value !== 0) endRun();
        value = 0;
        run += SIZE;
        continue;
      }
      let coverage = 0;
      for (let edge = row * EDGE_ROW, pixel = row * SIZE; pixel < (row + 1) * SIZE; pixel++) {
        coverage += edges[edge++];
        const amount = Math.abs(coverage) + ink[pixel];
        const next =
          amount < NOISE ? 0 : Math.max(FAINTEST, Math.min(255, (amount * 255 + 0.5) | 0));
        if (next !== value) endRun();
        value = next;
        run++;
      }
      edges.fill(0, row * EDGE_ROW, (row + 1) * EDGE_ROW);
      ink.fill(0, row * SIZE, (row + 1) * SIZE);
    }
    endRun();
    isDrawn.fill(0);
    return encoded.slice(0, length);
  }
}
