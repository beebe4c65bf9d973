/** All that turns a site into a recommendation. A snapshot keeps it, to judge a shortlist later. */
import { mean } from '../metrics.js';
import { type Example, fitMethods, type Fitted, outputOf } from './ensemble.js';
import { type Flow, type FlowModel, predictFlow } from './flow.js';
import { foldOf, type Folds, foldsFor, learnByFold } from './folds.js';
import { sigmoid } from './linear.js';
import { FROM_ELSEWHERE, FROM_NETWORK } from './methods.js';
import type { Network } from './network.js';
import { ENOUGH_CELLS } from './protocols.js';
import type { Site } from './sites.js';
import { learnFrom, type Scale, scaleOf, standardised, type Teacher } from './transfer.js';

export interface SiteModel {
  /** A cell is scored by its fold's models, which never saw it as a place without a port. */
  own?: { folds: Folds; byFold: Fitted[][]; weight: number };
  /** From the ports of other regions. */
  borrowed?: { models: Fitted[]; weight: number };
  scale: Scale;
  flow?: FlowModel;
}

export interface Assessment {
  /** The chance that a place like this has a port, lowered near the ports that exist. */
  score: number;
  /** The lowest of the ensemble's chances over the highest. */
  agreement: number;
  flow?: Flow;
}

/** With ports in this many cells, a region's own evidence weighs as much as the other regions'. */
const BORROWED_WORTH_CELLS = 100;

/** Undefined when there is nothing to learn from. */
export function learnSiteModel(
  sites: readonly Site[],
  network: Network,
  teachers: readonly Teacher[],
): SiteModel | undefined {
  const positives = sites.filter((site) => network.holds(site)).length;
  const canLearn = positives > 0 && sites.length >= ENOUGH_CELLS;
  if (!canLearn && (teachers.length === 0 || sites.length === 0)) return undefined;

  const weight = !canLearn
    ? 0
    : teachers.length === 0
      ? 1
      : positives / (positives + BORROWED_WORTH_CELLS);
  const model: SiteModel = { scale: scaleOf(sites) };
  if (weight > 0) {
    const folds = foldsFor(network.ports);
    const examples = sites.map((site) => network.describe(site));
    const byFold = learnByFold(
      folds,
      examples,
      (others) =>
        fitMethods({ esle: FROM_NETWORK.esle }, others, (site) => +network.holds(site)).esle,
    );
    model.own = { folds, byFold, weight };
  }
  if (weight < 1)
    model.borrowed = {
      models: learnFrom(teachers, { esle: FROM_ELSEWHERE.esle }).esle,
      weight: 1 - weight,
    };
  return model;
}

interface Opinion {
  models: Fitted[];
  /** The site, as those models expect it. */
  example: Example;
  weight: number;
}

export function opinionsOn({ own, borrowed, scale }: SiteModel, example: Example): Opinion[] {
  return [
    own && { models: own.byFold[foldOf(own.folds, example)], example, weight: own.weight },
    borrowed && { ...borrowed, example: standardised(example, scale) },
  ].filter((opinion) => opinion !== undefined);
}

export function assess(model: SiteModel, network: Network, place: Site): Assessment {
  const site = network.describe(place);
  // Both ensembles have the same kinds of member in the same order, so they blend member by member.
  const logits: number[] = [];
  for (const { models, example, weight } of opinionsOn(model, site)) {
    models.forEach(
      (member, i) => (logits[i] = (logits.at(i) ?? 0) + weight * outputOf(member, example)),
    );
  }
  return {
    score: sigmoid(mean(logits) + network.crowdingAt(site)),
    agreement: sigmoid(Math.min(...logits)) / sigmoid(Math.max(...logits)),
    flow: model.flow && predictFlow(model.flow, site),
  };
}
