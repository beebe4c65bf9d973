/**
 * Builds areas from the ways of a multipolygon.
 *
 * Real members come in any order and direction, their roles may be blank or swapped, and an extract
 * leaves some of them out. So: join ways end to end, call a ring a hole when an odd number of
 * others enclose it, and trust roles only to spot a hole whose outer ring was cut away.
 */
import { getOrAdd } from '../collections.js';
import { covers } from './box.js';
import {
  boundsOf,
  encloses,
  type Geometry,
  isRing,
  oriented,
  type Path,
  reversed,
} from './geometry.js';

export interface Member {
  path: Path;
  isInner: boolean;
}

export interface Chain {
  path: Path;
  /** The index of one of the paths that it was made from. */
  origin: number;
}

const startOf = (path: Path): string => `${path[0]},${path[1]}`;
const endOf = (path: Path): string => `${path[path.length - 2]},${path[path.length - 1]}`;

/** Joins paths that share an end. Directed paths, such as coastlines, are never turned round. */
export function joinPaths(paths: readonly Path[], { directed }: { directed: boolean }): Chain[] {
  const leaving = new Map<string, Chain[]>();
  paths.forEach((path, origin) => {
    if (isRing(path)) return;
    for (const way of directed ? [path] : [path, reversed(path)]) {
      getOrAdd(leaving, startOf(way), () => []).push({ path: way, origin });
    }
  });

  // Chains only grow forwards, so begin with the paths that nothing leads into.
  const ends = new Set(paths.map(endOf));
  const seeds = paths.map((path, origin) => ({ path, origin }));
  seeds.sort((a, b) => +ends.has(startOf(a.path)) - +ends.has(startOf(b.path)));

  const used = new Set<number>();
  const chains: Chain[] = [];
  for (const { path: seed, origin } of seeds) {
    if (used.has(origin)) continue;
    used.add(origin);
    const path = Array.from(seed);
    while (!isRing(path)) {
      const next = leaving.get(endOf(path))?.find((chain) => !used.has(chain.origin));
      if (!next) break;
      used.add(next.origin);
      for (let i = 2; i < next.path.length; i++) path.push(next.path[i]);
    }
    chains.push({ path, origin });
  }
  return chains;
}

/** Rings may touch, so let the middles of three edges vote. */
function liesInside(ring: Path, other: Path): boolean {
  const edges = ring.length / 2 - 1;
  const votes = [0, 1, 2].filter((third) => {
    const i = 2 * Math.floor((third * edges) / 3);
    return encloses([other], (ring[i] + ring[i + 2]) / 2, (ring[i + 1] + ring[i + 3]) / 2);
  });
  return votes.length >= 2;
}

/** The area that the members enclose or, when none is left, their outline. */
export function assembleArea(members: readonly Member[], isComplete: boolean): Geometry {
  const paths = members.map(({ path }) => path);
  const chains = joinPaths(paths, { directed: false });
  const rings = chains
    .filter(({ path }) => isRing(path))
    .map(({ path, origin }) => ({ path, box: boundsOf([path]), isInner: members[origin].isInner }));
  const trustsNesting = isComplete && rings.length === chains.length;

  const parts = rings.flatMap((ring) => {
    const around = rings.filter(
      (other) => other !== ring && covers(other.box, ring.box) && liesInside(ring.path, other.path),
    );
    const isOrphan = !trustsNesting && ring.isInner && around.length % 2 === 0;
    if (isOrphan) return [];
    const isHole = around.length % 2 === 1 && (trustsNesting || ring.isInner);
    return [oriented(ring.path, isHole)];
  });
  return parts.length > 0 ? { shape: 'area', parts } : { shape: 'line', parts: paths };
}
