/** Astana in 2017, from the OSM QA tiles in @mapbox/mvt-fixtures (© OpenStreetMap contributors). */
import { readdir, readFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import path from 'node:path';
import { VectorTile } from '@mapbox/vector-tile';
import { PbfReader } from 'pbf';
import type { Options } from '../core/settings.js';

export const DEMO: Options = {
  name: 'astana',
  bbox: '71.33,51.07,71.56,51.22',
  ports: 'osm:amenity=bicycle_rental',
};

/** The map as a GeoJSON sequence. A feature that crosses a tile's edge comes in pieces. */
export async function demoMap(): Promise<string> {
  const fixtures = path.dirname(createRequire(import.meta.url).resolve('@mapbox/mvt-fixtures'));
  const folder = path.join(fixtures, 'real-world', 'osm-qa-astana');
  const lines: string[] = [];
  for (const name of (await readdir(folder)).sort()) {
    const [zoom, x, y] = name.split(/[-.]/).map(Number);
    const layer = new VectorTile(new PbfReader(await readFile(path.join(folder, name)))).layers.osm;
    for (let i = 0; i < layer.length; i++) {
      const { geometry, properties } = layer.feature(i).toGeoJSON(x, y, zoom);
      const id = `${String(properties?.['@type'])}/${String(properties?.['@id'])}`;
      const tags = Object.entries(properties ?? {}).filter(([key]) => !key.startsWith('@'));
      lines.push(
        JSON.stringify({ type: 'Feature', id, geometry, properties: Object.fromEntries(tags) }),
      );
    }
  }
  return lines.join('\n');
}
