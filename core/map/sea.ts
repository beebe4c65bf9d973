/**
 * OSM has no polygon for the sea: it lies to the right of the ways tagged `natural=coastline`.
 *
 * Each shard closes its own coast along its own rim, so a fault in the data spoils one shard at
 * worst. Where an extract cuts a coast short, it could have gone on to any side of the rim: the
 * side that puts the fewest buildings under water is taken.
 */
import { range } from '../collections.js';
import type { Box } from './box.js';
import {
  encloses,
  isRing,
  type Path,
  reversed,
  ringAround,
  signedArea,
  spanInside,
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

/** Where the point meets the rim: on the side that it touches, or else on `looseSide`. */
function ontoRim(
  { west, south, east, north }: Box,
  x: number,
  y: number,
  looseSide?: number,
): RimPosition {
  const across = (x - west) / (east - west);
  const down = (north - y) / (north - south);
  const gaps = [down, 1 - across, 1 - down, across];
  const nearest = gaps.indexOf(Math.min(...gaps));
  const side = gaps[nearest] < 1e-6 ? nearest : (looseSide ?? nearest);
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
function closeAlongRim(shores: readonly Path[], box: Box, looseSide?: number): Path[] {
  const ends = shores.map((path) => ({
    path,
    entry: ontoRim(box, path[0], path[1], looseSide),
    exit: ontoRim(box, path[path.length - 2], path[path.length - 1], looseSide),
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

function isLoose(box: Box, [x, y]: Path): boolean {
  return Math.min(x - box.west, box.east - x, y - box.south, box.north - y) > 1;
}

function bridgeGaps(shores: readonly Path[], box: Box): Path[] {
  const starts = new Set(shores.filter((path) => isLoose(box, path)));
  const bridges: Path[] = [];
  for (const shore of shores) {
    const [x, y] = shore.slice(-2);
    if (!isLoose(box, [x, y])) continue;
    const gapTo = (path: Path): number => Math.hypot(path[0] - x, path[1] - y);
    const next = [...starts].sort((a, b) => gapTo(a) - gapTo(b)).at(0);
    if (!next || gapTo(next) > WIDEST_GAP) continue;
    starts.delete(next);
    bridges.push([x, y, next[0], next[1]]);
  }
  return bridges;
}

export interface SeaEvidence {
  coastlines: readonly Path[];
  isOffshore: boolean;
  /** A vertex of each building, as x, y, x, y, … */
  buildings: readonly number[];
}

const BUILDINGS_SAMPLED = 400;

/** Of several guesses at the sea, the driest; none, if each would flood a town. */
function likeliest(guesses: Path[][], buildings: readonly number[]): Path[] {
  const stride = Math.ceil(buildings.length / 2 / BUILDINGS_SAMPLED);
  const sample = range(buildings.length / 2).filter((i) => i % stride === 0);
  const flooded = guesses.map(
    (rings) => sample.filter((i) => encloses(rings, buildings[2 * i], buildings[2 * i + 1])).length,
  );
  const fewest = Math.min(...flooded);
  return fewest > Math.max(20, sample.length / 4) ? [] : guesses[flooded.indexOf(fewest)];
}

/** The sea inside the box, as the rings of one area. */
export function seaRings(box: Box, { coastlines, isOffshore, buildings }: SeaEvidence): Path[] {
  const join = (paths: Path[]): Path[] =>
    joinPaths(paths, { directed: true }).map(({ path }) => path);
  const isOpen = (path: Path): boolean => !isRing(path);

  const stretches = join(coastlines.flatMap((path) => clip(path, box)));
  if (stretches.length === 0) return isOffshore ? likeliest([[ringAround(box)]], buildings) : [];
  const coasts = join([...stretches, ...bridgeGaps(stretches.filter(isOpen), box)]);
  const shores = coasts.filter(isOpen);
  const closed = coasts.filter(isRing);
  const ringsWith = (looseSide?: number): Path[] =>
    [...closeAlongRim(shores, box, looseSide), ...closed].map(reversed);

  if (shores.length === 0) {
    const largest = closed.map(signedArea).reduce((a, b) => (Math.abs(b) > Math.abs(a) ? b : a));
    const isIsland = largest > 0;
    return isIsland ? [ringAround(box), ...ringsWith()] : ringsWith();
  }
  const isCutShort = shores.some((path) => isLoose(box, path) || isLoose(box, path.slice(-2)));
  return isCutShort ? likeliest([undefined, 0, 1, 2, 3].map(ringsWith), buildings) : ringsWith();
}
