import { mkdir, writeFile } from 'node:fs/promises';
import path from 'node:path';
import type { StudyRecord } from '../../core/studies/record.js';
import { InputError, messageOf } from '../../core/errors.js';
import { resolveLocations } from '../../core/locations.js';
import { getObject } from '../../core/store/objects.js';
import { Snapshot } from '../../core/store/snapshot.js';
import { parseStudyOptions, type StudyName } from '../../core/studies/settings.js';
import { tablesOf } from '../../core/studies/tables.js';
import { addressFrom, type CommonFlags } from '../config.js';
import { follow } from '../follow.js';
import { formatDuration, formatTable, print } from '../output.js';

function describe(record: StudyRecord, files: string[]): string {
  const { title, cohort, trials, metrics, notes } = record;
  const models = trials.map(({ name, model: { id, recipe, windows, epochs, effort } }) => ({
    model: name,
    id,
    profile: recipe.profile,
    windows,
    epochs,
    cpu_time: formatDuration(effort.cpuSeconds),
  }));
  const brackets = metrics.some(({ paper }) => paper !== undefined)
    ? " In brackets: the paper's figures."
    : '';
  const footnotes = [
    `Embedded ${cohort.cells} cells and ${cohort.ports} ports.`,
    ...notes,
    ...files,
  ];
  return [
    `${title}.${brackets}`,
    ...tablesOf(record).map(formatTable),
    formatTable(models),
    footnotes.join('\n'),
  ].join('\n\n');
}

export async function study(name: StudyName, flags: CommonFlags & { out?: string }): Promise<void> {
  const options = resolveLocations(parseStudyOptions(flags));
  const address = addressFrom(flags);
  const { store, manifest } = await Snapshot.open(address);
  const { out } = flags;
  if (out) {
    await mkdir(out, { recursive: true }).catch((error: unknown) => {
      throw new InputError(`--out: ${messageOf(error)}`);
    });
  }

  const record = await follow({
    workflow: 'study',
    settings: { ...options, ...address, name: manifest.region, study: name },
    title: `study of ${manifest.region}`,
    needsTensorFlow: true,
  });
  const files = [`Record: ${store.location}/${record.key}`];
  for (const [plot, key] of Object.entries(record.plots)) {
    const file = out && path.join(out, `${name}-${plot}.svg`);
    if (file) await writeFile(file, await getObject(store, key));
    files.push(`Plot ${plot}: ${file ?? `${store.location}/${key}`}`);
  }
  print(flags.json, record, () => describe(record, files));
}
