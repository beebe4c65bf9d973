import { InputError } from '../core/errors.js';
import { type Box, boxAt, formatBox, intersection, union } from '../core/map/box.js';
import { cellColumns } from '../core/map/pieces.js';
import { OSM_TAG_PREFIX } from '../core/settings.js';
import { portColumns } from '../core/siting/ports.js';
import { putTable } from '../core/store/arrow.js';
import { putJsonObject } from '../core/store/objects.js';
import { openStore } from '../core/store/store.js';
import { blaming, fetchInput } from '../datasets/inputs.js';
import { readOutline } from '../datasets/outline.js';
import { readPoints } from '../datasets/points.js';
import { readPorts } from '../datasets/ports.js';
import { makeScratch } from '../infra/cache.js';
import type { Inputs, Run } from './types.js';

/** Reads the small files first, so that a fault in one of them costs no crawl. */
export async function readInputs({ settings }: Run): Promise<Inputs> {
  const store = await openStore(settings.store);
  await using scratch = await makeScratch();
  const read = <T>(location: string, reader: (file: string) => Promise<T>): Promise<T> =>
    blaming(location, async () => reader(await fetchInput(location, scratch.path)));
  const inputs: Inputs = { notes: [] };

  const { bbox } = settings;
  if (settings.area) {
    const outline = await read(settings.area, readOutline);
    const box = intersection(outline.box, bbox ?? outline.box);
    if (!box) throw new InputError(`--area (${formatBox(outline.box)}) lies outside --bbox.`);
    inputs.area = await putJsonObject(store, 'area', { ...outline, box });
  } else if (bbox) inputs.area = await putJsonObject(store, 'area', { box: bbox });

  if (settings.points) {
    const points = await read(settings.points, readPoints);
    const box = points.map(boxAt).reduce<Box>(union, boxAt(points[0]));
    inputs.points = { ...(await putTable(store, 'points', cellColumns(points))), box };
  }

  if (settings.ports && !settings.ports.startsWith(OSM_TAG_PREFIX)) {
    const list = await read(settings.ports, (file) => readPorts(file, settings.dateOrder));
    inputs.ports = await putTable(store, 'ports', portColumns(list.ports));
    if (list.duplicates)
      inputs.notes.push(`Ports: ${list.duplicates} of ${list.rows} rows repeat another row.`);
    if (list.withoutPosition)
      inputs.notes.push(`Ports: ${list.withoutPosition} of ${list.rows} rows have no position.`);
  }
  return inputs;
}
