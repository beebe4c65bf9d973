/** The tests of a site model. docs/siting.md says what question each one asks. */
import { range } from '../collections.js';
import type { LatLon } from '../map/box.js';
import { averagePrecision, mean, type Metric, rocAuc, summarise } from '../metrics.js';
import { seeded, shuffled } from '../random.js';
import { type Example, fitMethods, meanOutput, type Methods } from './ensemble.js';
import { foldOf, type Folds, foldsFor, learnByFold, withSpread } from './folds.js';
import { BY_DISTANCE, FROM_ELSEWHERE, FROM_MAP, FROM_NETWORK } from './methods.js';
import { Network, NO_NETWORK } from './network.js';
import type { Site } from './sites.js';
import { learnFrom, scaleOf, standardised, type Teacher } from './transfer.js';

/** With fewer positives or negatives than this, a score would be noise. */
export const ENOUGH_CELLS = 10;

const PAPER_NEGATIVE_METRES = 2300;
const PAPER_TRAINING_SHARE = 0.7;
const PAPER_REPEATS = 5;

/** Each method's score for each site. */
export type Scores = Record<string, number[]>;

const RANKINGS = { roc_auc: rocAuc, average_precision: averagePrecision };

function isTestable(isPositive: readonly boolean[]): boolean {
  const positives = isPositive.filter(Boolean).length;
  return Math.min(positives, isPositive.length - positives) >= ENOUGH_CELLS;
}

function judge(
  protocol: string,
  metric: keyof typeof RANKINGS,
  folds: Folds,
  sites: readonly Site[],
  isPositive: readonly boolean[],
  scores: Scores,
): Metric[] {
  return Object.entries(scores).map(([method, own]) => ({
    task: 'siting',
    protocol,
    method,
    metric,
    ...withSpread(folds, sites, (rows) =>
      RANKINGS[metric](
        rows.map((i) => own[i]),
        rows.map((i) => isPositive[i]),
      ),
    ),
  }));
}

/** Scores each of `tested` with models that learned from the `examples` of the other folds. */
export function crossValidate(
  methods: Methods,
  folds: Folds,
  examples: readonly Example[],
  targetOf: (example: Example) => number,
  tested = examples,
): Scores {
  const byFold = learnByFold(folds, examples, (others) => fitMethods(methods, others, targetOf));
  const models = tested.map((site) => byFold[foldOf(folds, site)]);
  return Object.fromEntries(
    Object.keys(methods).map((method) => [
      method,
      tested.map((site, i) => meanOutput(models[i][method], site)),
    ]),
  );
}

/** Nearness to the ports of the other folds. */
function nearnessAcross(
  folds: Folds,
  ports: readonly LatLon[],
  sites: readonly LatLon[],
): number[] {
  const networks = learnByFold(folds, ports, (others) => new Network(others));
  return sites.map((site) => -networks[foldOf(folds, site)].metresTo(site));
}

/** The paper's: cells with a port against as many far from any, split at random. */
export function paperProtocol(sites: readonly Site[], network: Network): Metric[] {
  const positives = sites.filter((site) => network.holds(site));
  const negatives = sites.filter((site) => network.metresTo(site) >= PAPER_NEGATIVE_METRES);
  const size = Math.min(positives.length, negatives.length);
  if (size < ENOUGH_CELLS) return [];

  const cut = Math.round(PAPER_TRAINING_SHARE * size);
  const methods = { ...FROM_NETWORK, distance: BY_DISTANCE };
  const repeats = range(PAPER_REPEATS).map((repeat) => {
    const random = seeded('paper', repeat);
    const classes = [positives, negatives].map((cells) => shuffled(cells, random));
    // Only the training cells' ports are known to the model.
    const known = new Network(classes[0].slice(0, cut));
    const split = (start: number, end: number): Example[] =>
      classes.flatMap((cells) => cells.slice(start, end).map((site) => known.describe(site)));
    const models = fitMethods(methods, split(0, cut), (site) => +network.holds(site));
    const tested = split(cut, size);
    return (method: string): number =>
      mean(tested.map((site) => +(meanOutput(models[method], site) > 0 === network.holds(site))));
  });
  return Object.keys(methods).map((method) => ({
    task: 'siting',
    protocol: 'paper',
    method,
    metric: 'accuracy',
    ...summarise(repeats.map((accuracyOf) => accuracyOf(method))),
  }));
}

/** Which cells within the network's reach have a port, in districts that the model never saw. */
export function spatialProtocol(sites: readonly Site[], network: Network): Metric[] {
  const served = sites
    .filter((site) => network.serves(site))
    .map((site) => NO_NETWORK.describe(site));
  const hasPort = served.map((site) => network.holds(site));
  if (!isTestable(hasPort)) return [];
  const folds = foldsFor(network.ports);
  return judge('spatial', 'roc_auc', folds, served, hasPort, {
    ...crossValidate(FROM_MAP, folds, served, (site) => +network.holds(site)),
    distance: nearnessAcross(folds, network.ports, served),
  });
}

/** Which cells without a port gained one later. This is the model whose scores are published. */
export function growthProtocol(sites: readonly Site[], earlier: Network, later: Network): Metric[] {
  const examples = sites.map((site) => earlier.describe(site));
  const empty = examples.filter((site) => !earlier.holds(site));
  const gained = empty.map((site) => later.holds(site));
  if (!isTestable(gained) || examples.length - empty.length < ENOUGH_CELLS) return [];
  const folds = foldsFor(earlier.ports);
  const scores = crossValidate(
    FROM_NETWORK,
    folds,
    examples,
    (site) => +earlier.holds(site),
    empty,
  );
  return judge('growth', 'average_precision', folds, empty, gained, {
    ...scores,
    esle: empty.map((site, i) => scores.esle[i] + earlier.crowdingAt(site)),
    distance: empty.map((site) => -earlier.metresTo(site)),
  });
}

/** Which cells have a port, for a model that knows only the ports of other regions. */
export function transferProtocol(
  sites: readonly Site[],
  network: Network,
  teachers: readonly Teacher[],
): Metric[] {
  const hasPort = sites.map((site) => network.holds(site));
  if (!isTestable(hasPort)) return [];
  const scale = scaleOf(sites);
  const examples = sites.map((site) => standardised(site, scale));
  const scores = Object.entries(learnFrom(teachers, FROM_ELSEWHERE)).map(
    ([method, models]) => [method, examples.map((site) => meanOutput(models, site))] as const,
  );
  return judge(
    'transfer',
    'average_precision',
    foldsFor(network.ports),
    sites,
    hasPort,
    Object.fromEntries(scores),
  );
}
