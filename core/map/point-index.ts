import Flatbush from 'flatbush';
import { boxAt, grow, type LatLon, metresBetween } from './box.js';

export interface Found {
  index: number;
  metres: number;
}

/** Finds points by their distance on the ground. */
export class PointIndex {
  private readonly tree?: Flatbush;

  constructor(private readonly points: readonly LatLon[]) {
    if (points.length === 0) return;
    this.tree = new Flatbush(points.length);
    for (const { lon, lat } of points) this.tree.add(lon, lat);
    this.tree.finish();
  }

  within(centre: LatLon, metres: number): Found[] {
    const { west, south, east, north } = grow(boxAt(centre), metres);
    const turns = east > 180 ? [0, -360] : west < -180 ? [0, 360] : [0];
    const found: Found[] = [];
    for (const turn of turns) {
      for (const index of this.tree?.search(west + turn, south, east + turn, north) ?? []) {
        const distance = metresBetween(centre, this.points[index]);
        if (distance <= metres) found.push({ index, metres: distance });
      }
    }
    return found;
  }

  /** With no points at all, its distance is infinite. */
  nearest(centre: LatLon): Found {
    // The nearest in degrees need not be the nearest on the ground, but it bounds the search.
    const index = this.tree?.neighbors(centre.lon, centre.lat, 1)[0];
    if (index === undefined) return { index: -1, metres: Infinity };
    const guess = { index, metres: metresBetween(centre, this.points[index]) };
    return this.within(centre, guess.metres).reduce((a, b) => (b.metres < a.metres ? b : a), guess);
  }
}
