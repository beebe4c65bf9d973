/** Section IV-B: whether each label has a direction of its own among the vectors. */
import { groupBy } from '../collections.js';
import { InputError } from '../errors.js';
import { seeded, shuffled } from '../random.js';
import { type Difference, labelDifferences } from '../semantics/differences.js';
import { calinskiHarabasz, principalPlane } from '../semantics/statistics.js';
import { oneTrial, rowOfFindings, type Study } from './study.js';
import { loadSubjects } from './subjects.js';

const PLOTTED = ['icw-0', 'icw-1', 'all'];
const PLOTTED_PER_LABEL = 60;
/** More than UMAP's 15 neighbours. */
const ENOUGH_PAIRS = 20;

const byLabel = (pairs: Difference[]): Difference[][] => [
  ...groupBy(pairs, ({ label }) => label).values(),
];

async function plotsOf([name, pairs]: [string, Difference[]]): Promise<[string, string][]> {
  const [{ UMAP }, { plotClusters }] = await Promise.all([import('umap-js'), import('./plots.js')]);
  const random = seeded('plot', name);
  const shown = byLabel(pairs).flatMap((own) => shuffled(own, random).slice(0, PLOTTED_PER_LABEL));
  const rows = shown.map(({ vector }) => [...vector]);
  const labels = shown.map(({ label }) => label);
  const planes = { pca: principalPlane(rows), umap: new UMAP({ random }).fit(rows) };
  return Object.entries(planes).map(([method, points]) => [
    `${method}-${name}`,
    plotClusters(points, labels, `${method.toUpperCase()} of the label feature vectors (${name})`),
  ]);
}

export const semantics: Study = {
  title: 'Figure 3: label feature vectors, by interfering-class weight (icw)',
  cohort: 'lattice',
  trials: oneTrial,
  conclude: async ({ store, outcomes }) => {
    const { cells } = await loadSubjects(store, outcomes[0].pieces);
    const all = labelDifferences(cells).sort((a, b) => a.interference - b.interference);
    const sets = [
      ...groupBy(all, ({ interference }) => `icw-${interference}`).set('all', all),
    ].filter(([, pairs]) => pairs.length >= ENOUGH_PAIRS && byLabel(pairs).length > 1);
    if (sets.length === 0)
      throw new InputError(
        'Too few windows differ in one label alone. Widen the region, or raise --sample.',
      );

    const plots = await Promise.all(sets.filter(([name]) => PLOTTED.includes(name)).map(plotsOf));
    const absent = PLOTTED.filter((wanted) => !sets.some(([name]) => name === wanted));
    return {
      findings: sets.flatMap(([name, pairs]) => {
        const clusters = byLabel(pairs).map((own) => own.map(({ vector }) => vector));
        return rowOfFindings('clusters', name, {
          labels: clusters.length,
          pairs: pairs.length,
          calinski_harabasz: calinskiHarabasz(clusters),
        });
      }),
      plots: Object.fromEntries(plots.flat()),
      notes: absent.map((name) => `The region has too few pairs of windows to plot ${name}.`),
    };
  },
};
