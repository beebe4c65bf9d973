/** Tables IV, V and VIII: what logistic regression makes of each input. */
import { InputError } from '../errors.js';
import type { Recipe } from '../learn/model.js';
import { quantile } from '../metrics.js';
import { classify, type Classification } from './classify.js';
import { ENOUGH } from './cohort.js';
import { type Evidence, type Finding, oneTrial, rowOfFindings, type Study } from './study.js';
import { featuresOf, type Input, loadSubjects } from './subjects.js';

export const ANY_PORT: Study['ports'] = { suit: () => true, lack: 'Give `esle run` --ports' };

const DIMENSIONS = [8, 64, 128, 256, 512];
const PLAIN_INPUTS: Record<string, Input[]> = {
  pois: ['pois'],
  labels: ['labels'],
  metadata: ['metadata'],
  combined: ['pois', 'labels', 'metadata'],
};

/** Departures and arrivals in an hour. */
const PAPER_HIGH_FLOW = 24;

async function tellPorts(
  { store, settings }: Evidence,
  { pieces }: Evidence['outcomes'][number],
  inputs: Input[],
): Promise<Pick<Classification['scores'], 'accuracy' | 'f1' | 'roc_auc'>> {
  const { ports, cells } = await loadSubjects(store, pieces);
  const { scores } = classify(featuresOf(ports, inputs), featuresOf(cells, inputs), settings);
  return { accuracy: scores.accuracy, f1: scores.f1, roc_auc: scores.roc_auc };
}

export const dimensions: Study = {
  title: 'Table IV: ports against distant cells, by input',
  cohort: 'sites',
  ports: ANY_PORT,
  isComparison: true,
  trials: (base) =>
    DIMENSIONS.map((dimensions) => ({ name: `${dimensions}-d`, recipe: { ...base, dimensions } })),
  conclude: async (evidence) => {
    const { outcomes } = evidence;
    const findings: Finding[] = [];
    for (const [name, inputs] of Object.entries(PLAIN_INPUTS))
      findings.push(
        ...rowOfFindings('ports', name, await tellPorts(evidence, outcomes[0], inputs)),
      );
    for (const outcome of outcomes)
      findings.push(
        ...rowOfFindings('ports', outcome.name, await tellPorts(evidence, outcome, ['vector'])),
      );
    return { findings };
  },
};

export const objectives: Study = {
  title: 'Table V: ports against distant cells, by objective',
  cohort: 'sites',
  ports: ANY_PORT,
  isComparison: true,
  trials: (base) => {
    const changes: Record<string, Partial<Recipe>> = {
      autoencoder: { objective: 'autoencoder', encoder: 'funnel', weights: undefined },
      tile2vec: { objective: 'tile2vec' },
      labels: { objective: 'labels' },
      ...(base.profile === 'fast' && { measures: {} }),
    };
    return Object.entries(changes).map(([name, change]) => ({
      name,
      recipe: { ...base, ...change },
    }));
  },
  conclude: async (evidence) => {
    const findings: Finding[] = [];
    for (const outcome of evidence.outcomes) {
      const { effort, epochs } = outcome.model;
      findings.push(
        ...rowOfFindings('ports', outcome.name, {
          ...(await tellPorts(evidence, outcome, ['vector'])),
          epoch_seconds: effort.seconds / epochs,
          epoch_cpu_seconds: effort.cpuSeconds / epochs,
        }),
      );
    }
    return { findings };
  },
};

export const flow: Study = {
  title: 'Table VIII: ports of high against low flow',
  cohort: 'ports',
  ports: {
    suit: ({ flowPerHour }) => flowPerHour !== undefined,
    lack: 'Give `esle run` --trips, or --ports with a flow_per_hour column',
  },
  trials: oneTrial,
  conclude: async ({ store, settings, outcomes, ports }) => {
    const subjects = (await loadSubjects(store, outcomes[0].pieces)).ports;
    const byId = new Map(ports.map(({ id, flowPerHour }) => [id, flowPerHour]));
    const flows = subjects.map(({ id }) => byId.get(id) ?? 0);
    const splits = (threshold: number): boolean => {
      const high = flows.filter((flow) => flow > threshold).length;
      return Math.min(high, flows.length - high) >= ENOUGH;
    };
    const threshold = [PAPER_HIGH_FLOW, quantile(flows, 0.5)].find(splits);
    if (threshold === undefined)
      throw new InputError(`The study needs ${ENOUGH} ports on each side of the median flow.`);

    const [high, low] = [true, false].map((isHigh) =>
      subjects.filter((_, i) => flows[i] > threshold === isHigh),
    );
    // With no input, the regression learns the share of each class and nothing else.
    const methods: Record<string, Input[]> = {
      statistical: [],
      embedding: ['vector'],
      combined: ['vector', 'pois', 'metadata'],
    };
    const findings = Object.entries(methods).flatMap(([name, inputs]) => {
      const { accuracy, f1, roc_auc, mcc } = classify(
        featuresOf(high, inputs),
        featuresOf(low, inputs),
        { ...settings, isBalanced: false },
      ).scores;
      return rowOfFindings('flow', name, { accuracy, f1, roc_auc, mcc });
    });
    const which =
      threshold === PAPER_HIGH_FLOW
        ? 'as in the paper'
        : `the median, as the paper's ${PAPER_HIGH_FLOW} leaves too few on one side`;
    const note = `High flow is over ${+threshold.toPrecision(3)} bikes an hour, ${which}: ${high.length} of ${flows.length} ports.`;
    return { findings, notes: [note] };
  },
};
