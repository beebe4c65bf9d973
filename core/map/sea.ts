/**
 * OSM has no polygon for the sea: it lies to the right of the ways tagged `natural=coastline`.
 *
 * Each shard closes its own coast along its own edge, so a gap in the data spoils one shard at
 * worst. A shard with no coast takes the side of the nearest one.
 */
import Flatbush from 'flatbush';
import type { Box } from './box.js';
import {
  isRing,
  type Path,
  reversed,
  ringAround,
  signedArea,
  spanInside,
  vertexAt,
} from './geometry.js';
import { joinPaths } from './rings.js';

/** The stretches of a path that lie inside the box. */
function clip(path: Path, box: Box): Path[] {
  const stretches: number[][] = [];
  let isInside = false;
  for (let i = 2; i < path.length; i += 2) {
    const [x0, y0, x1, y1] = [path[i - 2], path[i - 1], path[i], path[i + 1]];
    const span = spanInside(box, x0, y0, x1, y1);
    if (span) {
      const [from, to] = span;
      if (!isInside) stretches.push([x0 + from * (x1 - x0), y0 + from * (y1 - y0)]);
      stretches[stretches.length - 1].push(x0 + to * (x1 - x0), y0 + to * (y1 - y0));
    }
    isInside = span?.[1] === 1;
  }
  return stretches;
}

/** A place on the box's rim, from 0 to 4: each unit is one side, clockwise from the north-west. */
type RimPosition = number;

function nearestOnRim({ west, south, east, north }: Box, x: number, y: number): RimPosition {
  const across = (x - west) / (east - west);
  const down = (north - y) / (north - south);
  const gaps = [down, 1 - across, 1 - down, across];
  const side = gaps.indexOf(Math.min(...gaps));
  return (side + [across, down, 1 - across, 1 - down][side] + 4) % 4;
}

function rimVertex({ west, south, east, north }: Box, position: RimPosition): [number, number] {
  const side = Math.floor(position) % 4;
  const along = position % 1;
  const across = [along, 1, 1 - along, 0][side];
  const down = [0, along, 1, 1 - along][side];
  return [west + across * (east - west), north - down * (north - south)];
}

/** Follows each shore to the rim, then the rim clockwise to the next shore, until a ring closes. */
function closeAlongRim(shores: readonly Path[], box: Box): Path[] {
  const ends = shores.map((path) => ({
    path,
    entry: nearestOnRim(box, path[0], path[1]),
    exit: nearestOnRim(box, path[path.length - 2], path[path.length - 1]),
  }));
  const unused = new Set(ends);
  const rings: Path[] = [];
  for (const first of unused) {
    const ring: number[] = [];
    let shore = first;
    do {
      unused.delete(shore);
      const { path, entry, exit } = shore;
      ring.push(...rimVertex(box, entry));
      for (const coordinate of path) ring.push(coordinate);
      ring.push(...rimVertex(box, exit));

      const walkTo = (next: typeof first): number => (next.entry - exit + 4) % 4;
      shore = [...unused].reduce((a, b) => (walkTo(b) < walkTo(a) ? b : a), first);
      for (let corner = Math.floor(exit) + 1; corner < exit + walkTo(shore); corner++) {
        ring.push(...rimVertex(box, corner));
      }
    } while (shore !== first);
    rings.push([...ring, ring[0], ring[1]]);
  }
  return rings;
}

/** Missing nodes leave gaps in a coast. This much, about 500 m, is bridged by a straight line. */
const WIDEST_GAP = 45_000;

function bridgeGaps(shores: readonly Path[], box: Box): Path[] {
  const isLoose = (x: number, y: number): boolean =>
    Math.min(x - box.west, box.east - x, y - box.south, box.north - y) > 1;
  const starts = new Set(shores.filter((path) => isLoose(path[0], path[1])));
  const bridges: Path[] = [];
  for (const shore of shores) {
    const [x, y] = shore.slice(-2);
    if (!isLoose(x, y)) continue;
    const gapTo = (path: Path): number => Math.hypot(path[0] - x, path[1] - y);
    const next = [...starts].sort((a, b) => gapTo(a) - gapTo(b)).at(0);
    if (!next || gapTo(next) > WIDEST_GAP) continue;
    starts.delete(next);
    bridges.push([x, y, next[0], next[1]]);
  }
  return bridges;
}

/** The sea inside the box, as the rings of one area. */
export function seaRings(coastlines: readonly Path[], box: Box, isOffshore: boolean): Path[] {
  const join = (paths: Path[]): Path[] =>
    joinPaths(paths, { directed: true }).map(({ path }) => path);
  const isOpen = (path: Path): boolean => !isRing(path);

  const stretches: Path[] = join(coastlines.flatMap((path) => clip(path, box)));
  if (stretches.length === 0) return isOffshore ? [ringAround(box)] : [];
  const coasts = join([...stretches, ...bridgeGaps(stretches.filter(isOpen), box)]);

  const closed = coasts.filter(isRing);
  const rings: Path[] = [...closeAlongRim(coasts.filter(isOpen), box), ...closed].map(reversed);
  if (closed.length === coasts.length) {
    const largest = closed.map(signedArea).reduce((a, b) => (Math.abs(b) > Math.abs(a) ? b : a));
    if (largest > 0) rings.push(ringAround(box));
  }
  return rings;
}

/** Returns a test for points away from the coast. Beyond a coast's cut end, it answers "land". */
export function offshoreTest(
  coastlines: readonly Path[],
): (point: { lat: number; lon: number }) => boolean {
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
