import Flatbush from 'flatbush';
import type { LatLon } from '../map/box.js';

const EARTH_RADIUS_KM = 6371;
const NEIGHBOURS = 48;

const radians = (degrees: number): number => (degrees * Math.PI) / 180;

/** Mercator's projection keeps angles, so what is nearest on it is nearest on the ground. */
const project = ({ lat, lon }: LatLon): [number, number] => [
  radians(lon),
  Math.asinh(Math.tan(radians(lat))),
];

/** Distances between POIs, which may lie anywhere on the globe. */
export class Atlas {
  private readonly xyz: Float64Array;
  private readonly tree: Flatbush;
  private readonly neighbours: (number[] | undefined)[];

  constructor(private readonly pois: readonly LatLon[]) {
    this.xyz = new Float64Array(3 * pois.length);
    this.tree = new Flatbush(pois.length);
    this.neighbours = pois.map(() => undefined);
    for (const [index, poi] of pois.entries()) {
      const [lat, lon] = [radians(poi.lat), radians(poi.lon)];
      const across = Math.cos(lat);
      this.xyz.set([across * Math.cos(lon), across * Math.sin(lon), Math.sin(lat)], 3 * index);
      this.tree.add(...project(poi));
    }
    this.tree.finish();
  }

  /** The chord: within 0.1% of the way over the ground up to 1,000 km, and free of trigonometry. */
  km(a: number, b: number): number {
    const { xyz } = this;
    const x = xyz[3 * a] - xyz[3 * b];
    const y = xyz[3 * a + 1] - xyz[3 * b + 1];
    const z = xyz[3 * a + 2] - xyz[3 * b + 2];
    return EARTH_RADIUS_KM * Math.sqrt(x * x + y * y + z * z);
  }

  /** Nearest first, the POI itself included. */
  around(poi: number): number[] {
    return (this.neighbours[poi] ??= this.tree.neighbors(...project(this.pois[poi]), NEIGHBOURS));
  }
}
