import type { LatLon } from '../map/box.js';
import { PointIndex } from '../map/point-index.js';
import type { Example } from './ensemble.js';
import { latticeCellOf, SERVED_METRES, type Site } from './sites.js';

/** The distances at which the density of ports is felt. */
const SCALES_METRES = [250, 500, 1000, 2000];
const HORIZON_METRES = 5000;

/** Nearer than this to a port, a new one would share its riders. */
const CROWDING_METRES = 600;

/** The ports that are open at one time. */
export class Network {
  private readonly index: PointIndex;
  private readonly cells: string[];
  private readonly taken: ReadonlySet<string>;

  constructor(readonly ports: readonly LatLon[]) {
    this.index = new PointIndex(ports);
    this.cells = ports.map(latticeCellOf);
    this.taken = new Set(this.cells);
  }

  /** Whether the lattice cell that the place lies in has a port. */
  holds(place: LatLon): boolean {
    return this.taken.has(latticeCellOf(place));
  }

  metresTo(place: LatLon): number {
    return this.index.nearest(place).metres;
  }

  serves(place: LatLon): boolean {
    return this.index.within(place, SERVED_METRES).length > 0;
  }

  /** What to add to the logit of a new port: within reach of another, its odds fall with the distance. */
  crowdingAt(place: LatLon): number {
    return Math.log(Math.min(1, Math.max(1, this.metresTo(place)) / CROWDING_METRES));
  }

  /** Adds how near and how dense the ports are, leaving out those of the site's own cell. */
  describe(site: Site): Example {
    const own = latticeCellOf(site);
    let nearest = HORIZON_METRES;
    const densities = SCALES_METRES.map(() => 0);
    for (const { index, metres } of this.index.within(site, HORIZON_METRES)) {
      if (this.cells[index] === own) continue;
      nearest = Math.min(nearest, metres);
      for (let i = 0; i < densities.length; i++) {
        // V8 multiplies for a square, but calls pow() for a fourth power.
        const square = (metres / SCALES_METRES[i]) ** 2;
        densities[i] += 1 / (1 + square * square);
      }
    }
    const gap = Math.log(Math.max(nearest, 100) / 400);
    return { ...site, network: Float32Array.of(gap, Math.abs(gap), ...densities.map(Math.log1p)) };
  }
}

export const NO_NETWORK = new Network([]);
