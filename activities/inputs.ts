import { InputError } from '../core/errors.js';
import { boxAround, formatBox, intersection } from '../core/map/box.js';
import { cellColumns } from '../core/map/pieces.js';
import { putTable } from '../core/store/arrow.js';
import { putJsonObject } from '../core/store/objects.js';
import { openStore } from '../core/store/store.js';
import { readInput } from '../datasets/inputs.js';
import { readOutline } from '../datasets/outline.js';
import { readPoints } from '../datasets/points.js';
import { type OperatorFiles, readOperatorFiles } from './siting/operator-files.js';
import type { Inputs, Run } from './types.js';

/** Reads the small files first, so that a fault in one of them costs no crawl. */
export async function readInputs({ settings }: Run): Promise<Inputs & OperatorFiles> {
  const store = await openStore(settings.store);
  const inputs: Inputs = { notes: [] };

  const { bbox } = settings;
  if (settings.area) {
    const outline = await readInput(settings.area, readOutline);
    const box = intersection(outline.box, bbox ?? outline.box);
    if (!box) throw new InputError(`--area (${formatBox(outline.box)}) lies outside --bbox.`);
    inputs.area = await putJsonObject(store, 'area', { ...outline, box });
  } else if (bbox) inputs.area = await putJsonObject(store, 'area', { box: bbox });

  if (settings.points) {
    const points = await readInput(settings.points, readPoints);
    const box = boxAround(points);
    inputs.points = { ...(await putTable(store, 'points', cellColumns(points))), box };
  }

  return { ...inputs, ...(await readOperatorFiles(store, settings)) };
}
