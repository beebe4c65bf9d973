import { type Box, type LatLon, union, UNITS_PER_DEGREE } from './box.js';

/** Vertices as x0, y0, x1, y1, … in 1e-7 degrees. A ring ends on its first vertex. */
export type Path = number[] | Int32Array;

export type Shape = 'point' | 'line' | 'area';

/** An area's parts are rings: outer ones counter-clockwise, holes clockwise. */
export interface Geometry {
  shape: Shape;
  parts: Path[];
}

export function boundsOfSpan(path: Path, start: number, end: number): Box {
  let west = path[start];
  let south = path[start + 1];
  let east = west;
  let north = south;
  for (let i = start + 2; i < end; i += 2) {
    const x = path[i];
    const y = path[i + 1];
    if (x < west) west = x;
    if (x > east) east = x;
    if (y < south) south = y;
    if (y > north) north = y;
  }
  return { west, south, east, north };
}

export function boundsOf(parts: readonly Path[]): Box {
  let bounds = boundsOfSpan(parts[0], 0, parts[0].length);
  for (let i = 1; i < parts.length; i++) {
    bounds = union(bounds, boundsOfSpan(parts[i], 0, parts[i].length));
  }
  return bounds;
}

export function vertexAt({ lat, lon }: LatLon): [number, number] {
  return [Math.round(lon * UNITS_PER_DEGREE), Math.round(lat * UNITS_PER_DEGREE)];
}

export function ringAround({ west, south, east, north }: Box): Path {
  return [west, south, east, south, east, north, west, north, west, south];
}

export function isRing(path: Path): boolean {
  const end = path.length;
  return end >= 8 && path[0] === path[end - 2] && path[1] === path[end - 1];
}

export function reversed(path: Path): number[] {
  const result: number[] = [];
  for (let i = path.length - 2; i >= 0; i -= 2) result.push(path[i], path[i + 1]);
  return result;
}

/** Positive for a counter-clockwise ring. */
export function signedArea(ring: Path): number {
  // Measured from the first vertex, so that the products stay exact.
  const x = ring[0];
  const y = ring[1];
  let twice = 0;
  for (let i = 4; i < ring.length; i += 2) {
    twice += (ring[i - 2] - x) * (ring[i + 1] - y) - (ring[i] - x) * (ring[i - 1] - y);
  }
  return twice / 2;
}

export function oriented(ring: Path, isHole: boolean): Path {
  return signedArea(ring) < 0 === isHole ? ring : reversed(ring);
}

/** Whether the rings wind around the point. */
export function encloses(rings: readonly Path[], x: number, y: number): boolean {
  let winding = 0;
  for (const ring of rings) {
    for (let i = 2; i < ring.length; i += 2) {
      const y0 = ring[i - 1];
      const y1 = ring[i + 1];
      if (y0 > y === y1 > y) continue;
      const crossing = ring[i - 2] + ((y - y0) * (ring[i] - ring[i - 2])) / (y1 - y0);
      if (crossing > x) winding += y1 > y0 ? 1 : -1;
    }
  }
  return winding !== 0;
}

/** One bit for each side of the box that the point lies beyond. */
function sidesBeyond(box: Box, x: number, y: number): number {
  return (x < box.west ? 1 : x > box.east ? 2 : 0) | (y < box.south ? 4 : y > box.north ? 8 : 0);
}

/** The stretch of a segment inside a box, as fractions of its length (Liang and Barsky). */
export function spanInside(
  box: Box,
  x0: number,
  y0: number,
  x1: number,
  y1: number,
): [number, number] | undefined {
  if (sidesBeyond(box, x0, y0) & sidesBeyond(box, x1, y1)) return undefined;
  let from = 0;
  let to = 1;
  if (x1 !== x0) {
    const west = (box.west - x0) / (x1 - x0);
    const east = (box.east - x0) / (x1 - x0);
    from = Math.max(from, Math.min(west, east));
    to = Math.min(to, Math.max(west, east));
  }
  if (y1 !== y0) {
    const south = (box.south - y0) / (y1 - y0);
    const north = (box.north - y0) / (y1 - y0);
    from = Math.max(from, Math.min(south, north));
    to = Math.min(to, Math.max(south, north));
  }
  return from <= to ? [from, to] : undefined;
}

function pathTouches(path: Path, box: Box): boolean {
  if (sidesBeyond(box, path[0], path[1]) === 0) return true;
  for (let i = 2; i < path.length; i += 2) {
    if (spanInside(box, path[i - 2], path[i - 1], path[i], path[i + 1])) return true;
  }
  return false;
}

/** Whether the geometry and the box share any point; an area may enclose the box. */
export function touches({ shape, parts }: Geometry, box: Box): boolean {
  for (const path of parts) if (pathTouches(path, box)) return true;
  return shape === 'area' && encloses(parts, box.west, box.south);
}

/**
 * Drops the vertices that make no difference inside the box.
 *
 * A vertex can go when it and both its neighbours lie beyond the same side. Unlike clipping this
 * invents no vertex, so every test inside the box gives exactly the answer it gave before.
 */
export function trimmed({ shape, parts }: Geometry, box: Box): Geometry {
  const keptParts: Path[] = [];
  for (const path of parts) {
    const kept: number[] = [];
    let beyondThroughout = -1;
    let beyondBefore = 0;
    for (let i = 0; i < path.length; i += 2) {
      const beyond = sidesBeyond(box, path[i], path[i + 1]);
      const beyondAfter = i + 2 < path.length ? sidesBeyond(box, path[i + 2], path[i + 3]) : 0;
      beyondThroughout &= beyond;
      if (beyondBefore & beyond & beyondAfter) continue;
      kept.push(path[i], path[i + 1]);
      beyondBefore = beyond;
    }
    if (beyondThroughout === 0) keptParts.push(kept);
  }
  return { shape, parts: keptParts };
}
