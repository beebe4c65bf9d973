import { softmax } from '../likelihoods.js';
import type { Situation } from '../checkins.js';
import type { History } from '../history.js';
import type { Scores } from '../method.js';
import { Features, type Sources } from './features.js';
import { type Network, scorerOf } from './network.js';

export type Ranker = (situation: Situation, history: History) => Required<Scores>;

/** Orders what is not a candidate, below everything that is. */
const REMOTE = 1e-30;

/**
 * Chances for all POIs and categories. A candidate's is the network's; the other POIs follow by
 * their visitors over their distance. A category's is the sum over its POIs.
 */
export function rankerOf(sources: Sources, network: Network): Ranker {
  const { catalogue, atlas } = sources;
  const poi = new Float64Array(catalogue.pois.length);
  const category = new Float64Array(catalogue.categories.length);

  return (situation, history) => {
    const features = new Features(sources, history, situation);
    const { known, others } = features.candidates;
    const candidates = [...known.map((place) => place.poi), ...others.keys()];
    const scoreOf = scorerOf(network, features.ofSituation());
    const logits = candidates.map((candidate) => {
      const row: number[] = [];
      features.describe(candidate, row);
      return scoreOf(row);
    });

    for (let other = 0; other < poi.length; other++) {
      const km = atlas.km(situation.from.poi, other);
      poi[other] = (REMOTE * (1 + history.pois[other].firstVisits)) / (0.5 + km);
    }
    history.categories.forEach(({ visits }, index) => (category[index] = REMOTE * visits));
    softmax(logits, logits).forEach((chance, i) => {
      poi[candidates[i]] += chance;
      for (const index of catalogue.pois[candidates[i]].categories) category[index] += chance;
    });
    return { poi, category };
  };
}
