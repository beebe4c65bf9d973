/** Training, and whichever studies and next-POI evaluations the region has had. */
import { groupBy } from '../core/collections.js';
import type { Model } from '../core/learn/model.js';
import type { Metric } from '../core/metrics.js';
import { type KeptEvaluation, readEvaluations } from '../core/nextpoi/records.js';
import { getObject } from '../core/store/objects.js';
import type { Snapshot } from '../core/store/snapshot.js';
import { once } from '../core/store/steps.js';
import type { Store } from '../core/store/store.js';
import { readStudies, type StudyRecord } from '../core/studies/record.js';
import { tablesOf } from '../core/studies/tables.js';
import { figure, type Markup, markup, paragraph, section, table } from './html.js';

const PLOTS_SHOWN = ['months', 'umap-all'];

/** A row for each method, and a column for each metric. */
function pivot(metrics: readonly Metric[]): Markup {
  const names = [...new Set(metrics.map(({ metric }) => metric))];
  const rows = [...groupBy(metrics, ({ method }) => method)].map(([method, own]) => [
    method,
    ...names.map((name) => own.find(({ metric }) => metric === name)?.value.toFixed(3)),
  ]);
  return table(['', ...names], rows);
}

async function trainingSection(store: Store, { losses }: Model): Promise<Markup> {
  // Loading the plot library would be a large part of a refresh.
  const { svg } = await once(store, 'report', losses, async () => {
    const [Plot, { svgOf }] = await Promise.all([
      import('@observablehq/plot'),
      import('../core/studies/plots.js'),
    ]);
    const curve = Plot.lineY(losses, {
      x: (_, i: number) => i + 1,
      stroke: '#225ea8',
      marker: 'dot',
    });
    return {
      svg: svgOf({
        width: 390,
        height: 180,
        x: { label: 'Epoch', interval: 1 },
        y: { label: 'Loss', grid: true, zero: true },
        marks: [curve],
      }),
    };
  });
  return section(
    'Training',
    figure(svg, `The loss went from ${losses[0].toFixed(2)} to ${losses.at(-1)?.toFixed(2)}.`),
  );
}

async function studySection(store: Store, record: StudyRecord): Promise<Markup> {
  const { title, plots, metrics, notes } = record;
  const shown = Object.entries(plots).filter(([name]) => PLOTS_SHOWN.includes(name));
  const figures = shown.map(async ([, key]) =>
    figure(new TextDecoder().decode(await getObject(store, key)), title),
  );
  const tables = tablesOf(record).map((rows) =>
    table(Object.keys(rows[0]), rows.map(Object.values<string>)),
  );
  return section(
    title,
    shown.length > 0 ? await Promise.all(figures) : tables,
    shown.length === 0 &&
      metrics.some(({ paper }) => paper !== undefined) &&
      paragraph("In brackets: the paper's figures."),
    notes.map(paragraph),
  );
}

function nextPoiSection({ settings, metrics }: KeptEvaluation): Markup {
  const shown = metrics.filter(({ metric }) => /^(acc@|mrr)/.test(metric));
  return section(
    `Next POI, under the ${settings.protocol} protocol`,
    [...groupBy(shown, ({ task }) => task)].map(
      ([task, rows]) => markup`<h3>${task}</h3>${pivot(rows)}`,
    ),
  );
}

export async function experimentSections({ store, manifest }: Snapshot): Promise<Markup[]> {
  const studies = await readStudies(store, manifest.region);
  const evaluations = await readEvaluations(store, manifest.region);
  const plotted = await Promise.all([
    ...(manifest.model?.losses.length ? [trainingSection(store, manifest.model)] : []),
    ...studies.map((study) => studySection(store, study)),
  ]);
  return [...plotted, ...evaluations.map(nextPoiSection)];
}
