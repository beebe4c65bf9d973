/** Reads an area from GeoJSON polygons or an Osmosis .poly file. */
import { readFile, stat } from 'node:fs/promises';
import { InputError } from '../core/errors.js';
import type { Area } from '../core/map/area.js';
import { boxAround, toDegrees, UNITS_PER_DEGREE } from '../core/map/box.js';
import { boundsOf, oriented, type Path, signedArea } from '../core/map/geometry.js';
import { eachFeature, geometriesOf } from './geojson.js';
import { headOf, startsLikeJson } from './inputs.js';

const MAX_BYTES = 256 << 20;

/** A name; then sections of a name, "lon lat" lines and END; then END. A hole's name starts with "!". */
export function parsePoly(text: string): Path[] {
  const rings: Path[] = [];
  let positions: number[][] = [];
  let name = '';
  for (const line of text.split(/[\r\n]+/).map((line) => line.trim())) {
    const numbers = line.split(/\s+/).map(Number);
    if (numbers.length === 2 && numbers.every(Number.isFinite)) positions.push(numbers);
    else if (line.toUpperCase() === 'END') {
      const ring = geometriesOf({ type: 'Polygon', coordinates: [positions] }).at(0)?.parts[0];
      if (ring) rings.push(oriented(ring, name.startsWith('!')));
      positions = [];
    } else if (line && positions.length > 0) {
      throw new InputError(`${JSON.stringify(line.slice(0, 60))} is neither "lon lat" nor END.`);
    } else if (line) name = line;
  }
  if (positions.length > 0)
    throw new InputError('the file is truncated: its last ring has no END.');
  return rings;
}

/** An outline across the antimeridian, whether cut there or not, is made to run on past 180°. */
function areaOf(rings: Path[]): Area {
  const corners = rings
    .map((ring) => toDegrees(boundsOf([ring])))
    .flatMap(({ west, east }) => [west, east].map((lon) => ({ lat: 0, lon })));
  const eastward = (value: number, i: number): number =>
    i % 2 === 0 && value < 0 ? value + 360 * UNITS_PER_DEGREE : value;
  const joined =
    boxAround(corners).east > 180
      ? rings.map((ring) => oriented(Array.from(ring, eastward), signedArea(ring) < 0))
      : rings;
  return { box: toDegrees(boundsOf(joined)), rings: joined };
}

export async function readOutline(file: string): Promise<Area> {
  if ((await stat(file)).size > MAX_BYTES)
    throw new InputError('an outline may have at most 256 MiB.');
  let rings: Path[] = [];
  if (startsLikeJson(await headOf(file))) {
    await eachFeature(file, ({ geometry }) => {
      for (const { shape, parts } of geometriesOf(geometry)) {
        if (shape === 'area') for (const ring of parts) rings.push(ring);
      }
    });
  } else rings = parsePoly(await readFile(file, 'utf8'));
  if (rings.length === 0)
    throw new InputError('it holds no polygon. Give GeoJSON or a .poly file.');
  return areaOf(rings);
}
