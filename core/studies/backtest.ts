/** Section V-A: each month's ports against distant cells, and the score of the ports to come. */
import { InputError } from '../errors.js';
import { mean, summarise } from '../metrics.js';
import { linearOutput, sigmoid } from '../siting/linear.js';
import { classify } from './classify.js';
import { ENOUGH } from './cohort.js';
import { oneTrial, rowOfFindings, type Study } from './study.js';
import { featuresOf, loadSubjects } from './subjects.js';

export const backtest: Study = {
  title: 'Figure 4: the ports open by each month against distant cells',
  cohort: 'sites',
  ports: {
    suit: ({ opened }) => opened !== undefined,
    lack: 'Give `esle run` --trips, or --ports with an `opened` column',
  },
  trials: oneTrial,
  conclude: async ({ store, settings, outcomes, ports }) => {
    const subjects = await loadSubjects(store, outcomes[0].pieces);
    const opened = new Map(ports.map(({ id, opened }) => [id, opened?.slice(0, 7)]));
    const months = subjects.ports.map(({ id }) => opened.get(id) ?? '');
    const vectors = featuresOf(subjects.ports, ['vector']);
    const cells = featuresOf(subjects.cells, ['vector']);

    const findings = [...new Set(months)].sort().flatMap((month) => {
      const past = vectors.filter((_, i) => months[i] <= month);
      const future = vectors.filter((_, i) => months[i] > month);
      if (past.length < ENOUGH || future.length === 0) return [];
      const { models, scores } = classify(past, cells, settings);
      const chances = future.map((port) =>
        mean(models.map((model) => sigmoid(linearOutput(model, port)))),
      );
      return rowOfFindings('months', month, {
        ports: past.length,
        ...scores,
        future_score: summarise(chances),
      });
    });
    if (findings.length === 0)
      throw new InputError(`There is no month with ${ENOUGH} ports open and others still to come.`);
    const { plotMonths } = await import('./plots.js');
    return {
      findings,
      plots: { months: plotMonths(findings.filter(({ metric }) => metric !== 'ports')) },
      notes: ["The paper's future_score rises from 0.85 to 0.92 over 48 months."],
    };
  },
};
