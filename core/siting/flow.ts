/** How busy a port would be: regression on the logarithm of flow, with a conformal interval. */
import { range } from '../collections.js';
import { WINDOW_METRES } from '../map/box.js';
import { PointIndex } from '../map/point-index.js';
import { mean, type Metric, quantile, spearman } from '../metrics.js';
import { type Example, fitMethods, type Fitted, meanOutput } from './ensemble.js';
import { FOLD_COUNT, foldOf, foldsFor, withSpread } from './folds.js';
import { FLOW } from './methods.js';
import { Network } from './network.js';
import type { Port } from './ports.js';
import { crossValidate } from './protocols.js';
import type { Site } from './sites.js';

/** The share of ports whose flow should fall within the interval. */
const CONFIDENCE = 0.8;
const ENOUGH_PORTS = 20;

export interface FlowModel {
  models: Fitted[];
  /** What to add to a prediction for the ends of its interval: quantiles of the held-out errors. */
  margins: [number, number];
  /** Added to a flow before its logarithm is taken, since some ports are idle. */
  offset: number;
}

export interface Flow {
  expected: number;
  low: number;
  high: number;
}

export function predictFlow({ models, margins, offset }: FlowModel, example: Example): Flow {
  const output = meanOutput(models, example);
  const [expected, low, high] = [0, ...margins].map((shift) =>
    Math.max(0, Math.exp(output + shift) - offset),
  );
  return { expected, low: Math.min(low, expected), high: Math.max(high, expected) };
}

const marginsOf = (errors: readonly number[]): [number, number] => [
  quantile(errors, (1 - CONFIDENCE) / 2),
  quantile(errors, (1 + CONFIDENCE) / 2),
];

/** Each port with a known flow, as the lattice window nearest to it. */
function measuredPorts(sites: readonly Site[], ports: readonly Port[]): Map<Example, number> {
  const network = new Network(ports);
  const lattice = new PointIndex(sites);
  const measured = new Map<Example, number>();
  for (const { flowPerHour, ...port } of ports) {
    if (flowPerHour === undefined) continue;
    const { index, metres } = lattice.nearest(port);
    if (flowPerHour >= 0 && metres <= WINDOW_METRES / 2)
      measured.set(network.describe(sites[index]), flowPerHour);
  }
  return measured;
}

/** Undefined when too few ports have a flow. The metrics come from the spatial folds. */
export function learnFlow(
  sites: readonly Site[],
  ports: readonly Port[],
  busyAbove?: number,
): { model: FlowModel; metrics: Metric[] } | undefined {
  const measured = measuredPorts(sites, ports);
  const examples = [...measured.keys()];
  const flows = [...measured.values()];
  const folds = foldsFor(examples);
  const ownFolds = examples.map((example) => foldOf(folds, example));
  if (
    examples.length < ENOUGH_PORTS ||
    new Set(flows).size < 2 ||
    new Set(ownFolds).size < FOLD_COUNT
  )
    return undefined;

  const offset = mean(flows) / 20;
  const targetOf = (example: Example): number => Math.log((measured.get(example) ?? 0) + offset);
  const predicted = crossValidate(FLOW, folds, examples, targetOf);
  const errors = examples.map((example, i) => targetOf(example) - predicted.esle[i]);
  // A fold's interval is set by the other folds' errors, so that its coverage is a fair test.
  const foldMargins = range(FOLD_COUNT).map((fold) =>
    marginsOf(errors.filter((_, i) => ownFolds[i] !== fold)),
  );
  const isCovered = errors.map(
    (error, i) => error >= foldMargins[ownFolds[i]][0] && error <= foldMargins[ownFolds[i]][1],
  );
  const threshold = busyAbove ?? quantile(flows, 0.5);

  const row = (method: string, metric: string, statistic: (rows: number[]) => number): Metric => ({
    task: 'flow',
    protocol: 'spatial',
    method,
    metric,
    ...withSpread(folds, examples, statistic),
  });
  const metrics = Object.entries(predicted).flatMap(([method, outputs]) => [
    row(method, 'spearman', (rows) =>
      spearman(
        rows.map((i) => outputs[i]),
        rows.map((i) => flows[i]),
      ),
    ),
    row(method, 'accuracy', (rows) =>
      mean(rows.map((i) => +(Math.exp(outputs[i]) - offset > threshold === flows[i] > threshold))),
    ),
  ]);
  return {
    model: {
      models: fitMethods({ esle: FLOW.esle }, examples, targetOf).esle,
      margins: marginsOf(errors),
      offset,
    },
    metrics: [
      ...metrics,
      row('esle', 'interval_coverage', (rows) => mean(rows.map((i) => +isCovered[i]))),
    ],
  };
}
