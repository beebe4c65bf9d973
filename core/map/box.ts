export interface LatLon {
  lat: number;
  lon: number;
}

/**
 * A rectangle: in degrees, or in OSM's integer units where it meets a Path. One that crosses the
 * antimeridian runs on past 180°, so that west is never more than east.
 */
export interface Box {
  west: number;
  south: number;
  east: number;
  north: number;
}

export const UNITS_PER_DEGREE = 1e7;
export const METRES_PER_DEGREE = 111_320;
export const WINDOW_METRES = 500;

/** Nearer the poles a window would span whole degrees of longitude. */
export const WORLD: Box = { west: -180, south: -85, east: 180, north: 85 };

/** The same longitude, from -180 to 180. */
export const wrapped = (lon: number): number =>
  Math.abs(lon) <= 180 ? lon : lon - Math.sign(lon) * 360;

const cosine = (degrees: number): number => Math.cos((degrees * Math.PI) / 180);

export function toUnits({ west, south, east, north }: Box): Box {
  const k = UNITS_PER_DEGREE;
  return { west: west * k, south: south * k, east: east * k, north: north * k };
}

export function toDegrees({ west, south, east, north }: Box): Box {
  const k = UNITS_PER_DEGREE;
  return { west: west / k, south: south / k, east: east / k, north: north / k };
}

export function boxAt({ lat, lon }: LatLon): Box {
  return { west: lon, south: lat, east: lon, north: lat };
}

export function centreOf(box: Box): LatLon {
  return { lat: (box.south + box.north) / 2, lon: (box.west + box.east) / 2 };
}

/** Moves every side out by at least `metres`. */
export function grow(box: Box, metres: number): Box {
  const lat = metres / METRES_PER_DEGREE;
  const lon = lat / cosine(Math.min(WORLD.north, Math.max(-box.south, box.north)));
  return {
    west: box.west - lon,
    south: box.south - lat,
    east: box.east + lon,
    north: box.north + lat,
  };
}

export function windowAround(centre: LatLon): Box {
  return grow(boxAt(centre), WINDOW_METRES / 2);
}

/** The point, with its longitude counted as the box counts its own. */
export function facing({ west, east }: Box, { lat, lon }: LatLon): LatLon {
  return { lat, lon: lon < west ? lon + 360 : lon > east ? lon - 360 : lon };
}

export function holds(box: Box, point: LatLon): boolean {
  const { lat, lon } = facing(box, point);
  return lon >= box.west && lon <= box.east && lat >= box.south && lat <= box.north;
}

export function covers(outer: Box, inner: Box): boolean {
  return (
    inner.west >= outer.west &&
    inner.east <= outer.east &&
    inner.south >= outer.south &&
    inner.north <= outer.north
  );
}

function overlap(a: Box, b: Box): Box | undefined {
  const west = Math.max(a.west, b.west);
  const south = Math.max(a.south, b.south);
  const east = Math.min(a.east, b.east);
  const north = Math.min(a.north, b.north);
  return west <= east && south <= north ? { west, south, east, north } : undefined;
}

/** In degrees: the part of `a` that `b` covers, on either side of the antimeridian. */
export function intersection(a: Box, b: Box): Box | undefined {
  return [0, -360, 360]
    .flatMap((turn) => overlap(a, { ...b, west: b.west + turn, east: b.east + turn }) ?? [])
    .reduce<Box | undefined>(union, undefined);
}

/** Reads W,S,E,N as GeoJSON does: from 179 to -179 is two degrees, across the antimeridian. */
export function unwrapped(box: Box): Box {
  return box.west - box.east > 180 ? { ...box, east: box.east + 360 } : box;
}

/** The narrowest box that holds the points, which may cross the antimeridian. */
export function boxAround(points: readonly LatLon[]): Box {
  const [plain, crossing] = [0, 360].map((turn) =>
    points
      .map(({ lat, lon }) => boxAt({ lat, lon: lon < 0 ? lon + turn : lon }))
      .reduce((a, b) => union(a, b)),
  );
  const width = crossing.east - crossing.west;
  return plain.east - plain.west > 180 && width > 0 && width < 180 ? crossing : plain;
}

export function union(a: Box | undefined, b: Box): Box {
  if (!a) return b;
  return {
    west: Math.min(a.west, b.west),
    south: Math.min(a.south, b.south),
    east: Math.max(a.east, b.east),
    north: Math.max(a.north, b.north),
  };
}

/** Ground distance on a flat map around `a`: within 0.1% up to 10 km. */
export function metresBetween(a: LatLon, b: LatLon): number {
  const north = b.lat - a.lat;
  const east = wrapped(b.lon - a.lon) * cosine(a.lat);
  return Math.sqrt(north * north + east * east) * METRES_PER_DEGREE;
}

export function formatBox({ west, south, east, north }: Box): string {
  return [wrapped(west), south, wrapped(east), north]
    .map((degrees) => +degrees.toFixed(5))
    .join(',');
}
