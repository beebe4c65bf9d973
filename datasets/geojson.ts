/** Reads GeoJSON of any size, one feature at a time. */
import { createReadStream } from 'node:fs';
import { JSONParser } from '@streamparser/json';
import type * as GeoJSON from 'geojson';
import { InputError, messageOf } from '../core/errors.js';
import { type Geometry, isRing, oriented, type Path, vertexAt } from '../core/map/geometry.js';

export type Feature = GeoJSON.Feature<GeoJSON.Geometry | null, Record<string, unknown> | null>;

const MAX_NESTING = 64;
/** A feature is held whole, and a country's outline can be one. */
const MAX_FEATURE_MIB = 256;

/** Visits a FeatureCollection, a Feature, a bare geometry, or a sequence of any of them. */
export async function eachFeature(
  file: string,
  visit: (feature: Feature, index: number) => void,
): Promise<void> {
  const parser = new JSONParser({ separator: '' });
  let count = 0;
  let depth = 0;
  let held = 0;
  const emit = (value: unknown): void => {
    held = 0;
    const { type } = (value ?? {}) as Partial<GeoJSON.GeoJsonObject>;
    if (type === 'FeatureCollection') return;
    if (type === undefined) throw new InputError('it is JSON, but not GeoJSON: "type" is missing.');
    const bare = { type: 'Feature', geometry: value, properties: null };
    visit((type === 'Feature' ? value : bare) as Feature, count++);
  };
  parser.onToken = ({ value, token }): void => {
    // The first four token types are the braces and brackets.
    if ((token as number) < 4) depth += value === '{' || value === '[' ? 1 : -1;
    if (depth > MAX_NESTING) throw new InputError(`it nests deeper than ${MAX_NESTING} levels.`);
  };
  parser.onValue = ({ value, parent, stack }): void => {
    if (stack.length === 0) emit(value);
    else if (stack.length === 2 && stack[1].key === 'features' && Array.isArray(parent)) {
      emit(parent.pop());
    }
  };

  try {
    for await (const text of createReadStream(file, 'utf8') as AsyncIterable<string>) {
      if ((held += text.length) > MAX_FEATURE_MIB << 20)
        throw new InputError(`feature ${count + 1} has more than ${MAX_FEATURE_MIB} MiB.`);
      // RFC 8142 starts each text of a sequence with a record separator.
      parser.write(text.replaceAll('\x1e', ' '));
    }
  } catch (error) {
    if (error instanceof InputError || Object.hasOwn(error as object, 'syscall')) throw error;
    throw new InputError(`it is not valid GeoJSON at feature ${count + 1}: ${messageOf(error)}`);
  }
  if (depth > 0) throw new InputError(`the file is truncated inside feature ${count + 1}.`);
}

function pathOf(positions: GeoJSON.Position[]): Path {
  return positions.flatMap(([lon, lat]) => {
    if (Math.abs(lon) <= 180 && Math.abs(lat) <= 90) return vertexAt({ lat, lon });
    throw new InputError(
      `[${lon}, ${lat}] is not a longitude and a latitude. GeoJSON must be in WGS 84 (EPSG:4326).`,
    );
  });
}

function ringsOf(polygon: GeoJSON.Position[][]): Path[] {
  const rings = polygon.map((ring) => pathOf(ring));
  const closed = rings.map((ring) => (isRing(ring) ? ring : [...ring, ...ring.slice(0, 2)]));
  if (closed.length === 0 || !isRing(closed[0])) return [];
  return closed.filter(isRing).map((ring, index) => oriented(ring, index > 0));
}

/** One geometry for each shape that the GeoJSON geometry has sound parts of. */
export function geometriesOf(geometry: GeoJSON.Geometry | null | undefined): Geometry[] {
  const of = (shape: Geometry['shape'], parts: Path[]): Geometry[] => {
    const sound = parts.filter((path) => shape === 'point' || path.length >= 4);
    return sound.length > 0 ? [{ shape, parts: sound }] : [];
  };
  const pointsOf = (positions: GeoJSON.Position[]): Path[] =>
    positions.filter(({ length }) => length > 0).map((position) => pathOf([position]));

  switch (geometry?.type) {
    case undefined:
      return [];
    case 'Point':
      return of('point', pointsOf([geometry.coordinates]));
    case 'MultiPoint':
      return of('point', pointsOf(geometry.coordinates));
    case 'LineString':
      return of('line', [pathOf(geometry.coordinates)]);
    case 'MultiLineString':
      return of('line', geometry.coordinates.map(pathOf));
    case 'Polygon':
      return of('area', ringsOf(geometry.coordinates));
    case 'MultiPolygon':
      return of('area', geometry.coordinates.flatMap(ringsOf));
    case 'GeometryCollection':
      return geometry.geometries.flatMap(geometriesOf);
    default:
      throw new InputError(`${JSON.stringify(geometry).slice(0, 40)} is not a GeoJSON geometry.`);
  }
}
