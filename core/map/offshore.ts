import Flatbush from 'flatbush';
import type { LatLon } from './box.js';
import { type Path, vertexAt } from './geometry.js';

/**
 * Tells sea from land far from any coast, by the side of the nearest one. Beyond a coast's cut end
 * nothing is known, and it answers "land".
 */
export function offshoreTest(coastlines: readonly Path[]): (point: LatLon) => boolean {
  const segments: number[] = [];
  for (const path of coastlines) {
    for (let i = 2; i < path.length; i += 2) {
      const isPoint = path[i - 2] === path[i] && path[i - 1] === path[i + 1];
      if (!isPoint) segments.push(path[i - 2], path[i - 1], path[i], path[i + 1]);
    }
  }
  if (segments.length === 0) return () => false;

  const index = new Flatbush(segments.length / 4, 16, Int32Array);
  for (let i = 0; i < segments.length; i += 4) {
    const [x0, y0, x1, y1] = segments.slice(i, i + 4);
    index.add(Math.min(x0, x1), Math.min(y0, y1), Math.max(x0, x1), Math.max(y0, y1));
  }
  index.finish();

  return (point) => {
    const [x, y] = vertexAt(point);
    const measure = (segment: number): { distance: number; toRight: number; atEnd: boolean } => {
      const [x0, y0, x1, y1] = segments.slice(4 * segment, 4 * segment + 4);
      const [dx, dy] = [x1 - x0, y1 - y0];
      const along = Math.max(0, Math.min(1, ((x - x0) * dx + (y - y0) * dy) / (dx * dx + dy * dy)));
      return {
        distance: Math.hypot(x0 + along * dx - x, y0 + along * dy - y),
        toRight: ((x - x0) * dy - (y - y0) * dx) / Math.hypot(dx, dy),
        atEnd: along === 0 || along === 1,
      };
    };
    // The nearest box need not hold the nearest segment, but it bounds the search.
    const reach = measure(index.neighbors(x, y, 1)[0]).distance + 1;
    const candidates = index.neighbors(x, y, Infinity, reach).map(measure);
    const least = candidates.reduce((least, { distance }) => Math.min(least, distance), Infinity);
    // At a corner both segments are nearest, and their normals together tell the side.
    const nearest = candidates.filter(({ distance }) => distance === least);
    if (nearest.length === 1 && nearest[0].atEnd) return false;
    return nearest.reduce((total, { toRight }) => total + toRight, 0) > 0;
  };
}
