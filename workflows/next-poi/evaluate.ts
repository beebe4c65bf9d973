import type { Metric } from '../../core/metrics.js';
import type { Measurement } from '../../core/nextpoi/evaluate.js';
import type { EvaluationSettings, RankerName } from '../../core/nextpoi/settings.js';
import type { Exam, Trial } from '../../core/nextpoi/trials.js';
import { on } from '../queues.js';
import { Stages } from '../stages.js';
import { prepare } from './prepare.js';

export interface Evaluation {
  metrics: Metric[];
  notes: string[];
}

/** Fits and measures the methods side by side. Each result is kept for the next run. */
export async function evaluateNextPoi(settings: EvaluationSettings): Promise<Evaluation> {
  const { protocol, split, targetTime: isTimed, tune: tunes, seed } = settings;
  const exam: Exam = { protocol, split, isTimed, seed, tunes };
  const stages = new Stages();
  const { data, embeddings, notes } = await prepare(stages, settings);
  const { trials, rankers } = await stages.run('plan', () =>
    on('cpu', 'Check the split and list the trials').planTrials({ data, settings }),
  );

  const labelled = (method: string, rows: Measurement[]): Metric[] =>
    rows.map(({ task, ...figures }) => ({ task, protocol, method, ...figures }));

  const tryBaseline = async (trial: Trial): Promise<Metric[]> => {
    const method = trial.listLength ? `${trial.method}-k${trial.listLength}` : trial.method;
    const step = on('cpu', `Fit and measure ${method} on each ${trial.level}`);
    return labelled(method, await step.tryBaseline({ data, exam, trial }));
  };

  const tryRanker = async (method: RankerName): Promise<Metric[]> => {
    const order = {
      heldOut: { protocol, split },
      isTimed,
      seed,
      usesLbpr: method !== 'ranker-no-lbpr',
      embeddings: method === 'ranker-no-embeddings' ? undefined : embeddings,
    };
    const { ranker, seconds } = await on('gpu', `Train ${method}`).fitRanker({ data, order });
    const rows = await on('cpu', `Measure ${method}`).tryRanker({ data, exam, ranker });
    return labelled(method, [...rows, { task: 'poi', metric: 'fit_seconds', value: seconds }]);
  };

  const results = await stages.run('methods', () =>
    Promise.all([...trials.map(tryBaseline), ...rankers.map(tryRanker)]),
  );
  const metrics = results.flat();
  await stages.run('publish', () =>
    on('cpu', 'Keep the metrics').keepEvaluation({ settings, metrics }),
  );
  return { metrics, notes };
}
