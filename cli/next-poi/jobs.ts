import { groupBy } from '../../core/collections.js';
import type { Metric } from '../../core/metrics.js';
import { TASKS } from '../../core/nextpoi/evaluate.js';
import type { EvaluationOptions, TrainingOptions } from '../../core/nextpoi/settings.js';
import { log } from '../../infra/log.js';
import { evaluationJob, trainingJob } from '../../worker/next-poi.js';
import { addressFrom, type CommonFlags } from '../config.js';
import { follow } from '../follow.js';
import { createSchedule, type TimingFlags } from '../operations/schedule.js';
import { formatDuration, formatTable, print } from '../output.js';

const addressed = <Flags extends CommonFlags>(flags: Flags): Flags => ({
  ...flags,
  ...addressFrom(flags),
});

export async function train(flags: CommonFlags & TrainingOptions): Promise<void> {
  const model = await follow(trainingJob(addressed(flags)));
  for (const note of model.notes) log.warn(note);
  const { region, id, counts, notes } = model;
  print(
    flags.json,
    { region, model: id, ...counts, notes },
    () =>
      `Published the next-POI model ${id} of ${region}: ${counts.checkins} check-ins of ` +
      `${counts.users} users at ${counts.pois} POIs, in ${formatDuration(process.uptime())}.`,
  );
}

/** A table for each task, with a row for each method. */
function formatMetrics(metrics: readonly Metric[]): string {
  const tables = TASKS.flatMap((task) => {
    const rows = metrics.filter((row) => row.task === task);
    const targets = rows.find(({ metric }) => metric === 'targets')?.value;
    if (!targets) return [];
    const shown = rows.filter(({ metric }) => /@|mrr|seconds/.test(metric));
    const lines = [...groupBy(shown, ({ method }) => method)].map(([method, own]) => ({
      method,
      ...Object.fromEntries(own.map(({ metric, value }) => [metric, value.toFixed(3)])),
    }));
    return `${task}, ${targets} targets\n${formatTable(lines)}`;
  });
  return tables.join('\n\n');
}

export async function evaluate(flags: CommonFlags & EvaluationOptions): Promise<void> {
  const { metrics, notes } = await follow(evaluationJob(addressed(flags)));
  for (const note of notes) log.warn(note);
  const rows = metrics.map((row) => ({ ...row, sd: row.sd ?? null }));
  print(flags.json, rows, () => formatMetrics(metrics));
}

export const scheduleTraining = (flags: TimingFlags & TrainingOptions): Promise<void> =>
  createSchedule(trainingJob(addressed(flags)), flags);

export const scheduleEvaluation = (flags: TimingFlags & EvaluationOptions): Promise<void> =>
  createSchedule(evaluationJob(addressed(flags)), flags);
