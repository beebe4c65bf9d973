import { writeFileSync } from 'node:fs';
import path from 'node:path';
import { readPorts } from '../../datasets/ports.js';
import { newDirectory } from '../../test/support/files.js';
import { DOCOMO, realFile, TOKYO } from './measure.js';
import { repeatExtract } from './repeat.js';

/** The flags of a run on so many Tokyos, each with its ports. */
export async function manyTokyos(copies: number) {
  const folder = newDirectory();
  const [osm, list] = ['map.osm.pbf', 'ports.csv'].map((name) => path.join(folder, name));
  const { ports } = await readPorts(realFile(DOCOMO));
  const rows = repeatExtract(realFile(TOKYO), copies, osm).flatMap((shift, copy) =>
    ports.map(({ lat, lon }, i) => `${copy}-${i},${lat + shift.lat},${lon + shift.lon}`),
  );
  writeFileSync(list, ['id,lat,lon', ...rows].join('\n'));
  return ['--osm', osm, '--ports', list];
}
