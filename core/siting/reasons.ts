/** Says in words what speaks for a site. */
import { groupBy } from '../collections.js';
import { MEASURES } from '../map/measures.js';
import type { Example } from './ensemble.js';
import { opinionsOn, type SiteModel } from './site-model.js';

const REASONS = 3;
/** A measure this many standard deviations from the region's mean stands out. */
const NOTABLE = 0.5;

/** One kind of feature, in the window or around it, summed over its measures. */
interface Topic {
  kind: string;
  name: string;
  lift: number;
  deviation: number;
  measures: number;
}

/**
 * The kinds of feature that raise the score of the ensemble's regression on measures the most,
 * among those in which the site stands out: "more shop", or "less industry nearby".
 */
export function reasonsFor(model: SiteModel, site: Example): string[] {
  const { means, spreads } = model.scale.measures;
  const topics = new Map<string, Topic>();
  for (const { models, example, weight } of opinionsOn(model, site)) {
    const member = models.find((each) => 'linear' in each && each.inputs[0] === 'measures');
    if (!member || !('linear' in member)) continue;
    site.measures.forEach((value, i) => {
      const { kind } = MEASURES[i % MEASURES.length];
      const name = kind.replace('_', ' ') + (i < MEASURES.length ? '' : ' nearby');
      const centred = example === site ? value - means[i] : example.measures[i];
      const topic = topics.get(name) ?? { kind, name, lift: 0, deviation: 0, measures: 0 };
      topic.lift += weight * member.linear.weights[i] * centred;
      topic.deviation += (value - means[i]) / spreads[i];
      topic.measures++;
      topics.set(name, topic);
    });
  }
  const ranked = [...topics.values()]
    .filter(({ lift, deviation, measures }) => lift > 0 && Math.abs(deviation) > NOTABLE * measures)
    .sort((a, b) => b.lift - a.lift);
  return [...groupBy(ranked, ({ kind }) => kind).values()]
    .slice(0, REASONS)
    .map(([{ name, deviation }]) => `${deviation > 0 ? 'more' : 'less'} ${name}`);
}
