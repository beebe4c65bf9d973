import { sum } from '../../core/collections.js';
import { type Role, withRole } from '../../core/map/pieces.js';
import { metricColumns } from '../../core/metrics.js';
import { getPorts } from '../../core/siting/ports.js';
import { putTable } from '../../core/store/arrow.js';
import { ODBL_NOTICE } from '../../core/store/manifest.js';
import { getJsonObject, putObject, writeRecord } from '../../core/store/objects.js';
import { once } from '../../core/store/steps.js';
import { openStore } from '../../core/store/store.js';
import { STUDIES } from '../../core/studies/catalogue.js';
import { CELLS, PORTS } from '../../core/studies/cohort.js';
import { publishedFigure } from '../../core/studies/published.js';
import { type Results, studiesFolder, type StudyRecord } from '../../core/studies/record.js';
import type { StudySettings } from '../../core/studies/settings.js';
import type { Design } from './design.js';

export async function concludeStudy(input: {
  settings: StudySettings;
  design: Design;
  trials: StudyRecord['trials'];
}): Promise<StudyRecord> {
  const { settings, design, trials } = input;
  const store = await openStore(settings.store);
  const { title, conclude } = STUDIES[settings.study];
  const outcomes = await Promise.all(
    trials.map(async (trial) => ({ ...trial, pieces: await getJsonObject(store, trial.pieces) })),
  );

  const inputs = [settings.study, settings.repeats, design.ports, trials];
  const results = await once(store, 'study', inputs, async (): Promise<Results> => {
    const lattice = withRole(await getJsonObject(store, design.pieces), 'learning');
    const ports = await getPorts(store, design.ports);
    const {
      findings,
      plots = {},
      notes = [],
    } = await conclude({ store, settings, lattice, outcomes, ports });
    const metrics = findings.map((finding) => ({
      task: settings.study,
      ...finding,
      paper: publishedFigure(settings.study, finding),
    }));
    const keys: Results['plots'] = {};
    for (const [name, svg] of Object.entries(plots))
      keys[name] = await putObject(store, 'plots', 'svg', Buffer.from(svg));
    return {
      metrics,
      table: await putTable(store, 'metrics', metricColumns(metrics)),
      plots: keys,
      notes,
    };
  });

  const size = (role: Role): number =>
    sum(withRole(outcomes[0].pieces, role).map(({ expected }) => expected));
  const { profile } = trials[0].model.recipe;
  const record: StudyRecord = {
    key: `${studiesFolder(settings.name)}/${settings.study}-${profile}.json`,
    title,
    licence: ODBL_NOTICE,
    settings,
    snapshot: design.snapshot,
    cohort: { ports: size(PORTS), cells: size(CELLS) },
    trials,
    ...results,
    notes: [...design.notes, ...results.notes],
  };
  await writeRecord(store, record.key, record);
  return record;
}
