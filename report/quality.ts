/** The metrics, in words that a planner can repeat. */
import type { Metric } from '../core/metrics.js';
import { type Markup, markup, paragraph, section, table } from './html.js';

const BASELINES: Record<string, string> = {
  counts: 'counts of map features',
  labels: "the paper's 18 labels",
  distance: 'distance to the nearest port',
};
const METHODS = { esle: 'esle', embedding: 'the embedding alone', ...BASELINES };

const percent = (share: number): string => `${Math.round(100 * share)}%`;

const QUESTIONS: Record<string, { title: string; answer: (value: number) => string }> = {
  'siting spatial roc_auc': {
    title: 'Which block?',
    answer: (value) =>
      `In districts that it never saw, the model ranks a cell with a port above one without ${percent(value)} of the time. Chance is 50%.`,
  },
  'siting growth average_precision': {
    title: 'Which ports come next?',
    answer: (value) =>
      `Told only of the older ports, it ranks the cells that gained one with an average precision of ${percent(value)}.`,
  },
  'siting transfer average_precision': {
    title: 'With no ports to learn from?',
    answer: (value) =>
      `From other regions' ports alone, it finds the ports here with an average precision of ${percent(value)}.`,
  },
  'siting paper accuracy': {
    title: 'Town or countryside?',
    answer: (value) =>
      `It tells a cell with a port from one far from any ${percent(value)} of the time. This is the paper's test, and an easy one.`,
  },
  'flow spatial spearman': {
    title: 'How busy?',
    answer: (value) =>
      `In districts that it never saw, predicted and real flows have a rank correlation of ${value.toFixed(2)}.`,
  },
};

function verdictOn(own: Metric, rows: readonly Metric[]): string {
  const best = rows
    .filter(({ method }) => method in BASELINES)
    .sort((a, b) => b.value - a.value)
    .at(0);
  if (!best) return '';
  const lead = own.value - best.value;
  const comparison =
    Math.abs(lead) <= (own.sd ?? 0) ? 'about level with' : lead > 0 ? 'ahead of' : 'behind';
  return `That is ${comparison} the best baseline, ${BASELINES[best.method]}.`;
}

const withSpread = ({ value, sd }: Metric): string =>
  value.toFixed(3) + (sd ? ` ± ${sd.toFixed(3)}` : '');

export function qualitySection(metrics: readonly Metric[]): Markup {
  const answers = Object.entries(QUESTIONS).map(([test, { title, answer }]) => {
    const rows = metrics.filter(
      ({ task, protocol, metric }) => `${task} ${protocol} ${metric}` === test,
    );
    const own = rows.find(({ method }) => method === 'esle');
    const lines = Object.entries(METHODS).flatMap(([method, name]) =>
      rows.filter((row) => row.method === method).map((row) => [name, withSpread(row)]),
    );
    return (
      own &&
      markup`<h3>${title}</h3><p>${answer(own.value)} ${verdictOn(own, rows)}</p>${table(['Method', own.metric.replace('_', ' ')], lines)}`
    );
  });
  const labels = metrics.find(({ metric }) => metric === 'macro_f1');
  const coverage = metrics.find(({ metric }) => metric === 'interval_coverage');
  return section(
    'How good is it?',
    paragraph(
      labels
        ? `On ground left out of training, the encoder reads the map's labels back with a macro F1 of ${labels.value.toFixed(2)}.`
        : 'The area is too small to hold any ground out of training, so the encoder is untested.',
    ),
    answers,
    coverage &&
      paragraph(
        `The 80% interval around a predicted flow held ${percent(coverage.value)} of the real ones.`,
      ),
  );
}
