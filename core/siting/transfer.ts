/**
 * Learning from other regions' ports. Cities are built and mapped differently, so each is measured
 * against itself: a model sees how a cell stands out in its own city.
 */
import { type Example, fitMethods, type Fitted, type Methods } from './ensemble.js';
import { momentsOf } from './linear.js';
import { type Network, NO_NETWORK } from './network.js';
import type { Site } from './sites.js';

/** Another region, embedded with this one's model. */
export interface Teacher {
  sites: readonly Site[];
  network: Network;
}

const SCALED = ['embedding', 'measures', 'contrast'] as const;

export type Scale = Record<(typeof SCALED)[number], { means: number[]; spreads: number[] }>;

export function scaleOf(sites: readonly Site[]): Scale {
  const [embedding, measures, contrast] = SCALED.map((name) => {
    const { means, spreads } = momentsOf(sites.map((site) => site[name]));
    return { means: [...means], spreads: [...spreads] };
  });
  return { embedding, measures, contrast };
}

export function standardised(site: Site, scale: Scale): Example {
  const [embedding, measures, contrast] = SCALED.map((name) => {
    const { means, spreads } = scale[name];
    return site[name].map((value, i) => (value - means[i]) / spreads[i]);
  });
  return NO_NETWORK.describe({ ...site, embedding, measures, contrast });
}

export function learnFrom(
  teachers: readonly Teacher[],
  methods: Methods,
): Record<string, Fitted[]> {
  const targets = new Map<Example, number>();
  for (const { sites, network } of teachers) {
    const scale = scaleOf(sites);
    for (const site of sites) targets.set(standardised(site, scale), +network.holds(site));
  }
  return fitMethods(methods, [...targets.keys()], (example) => targets.get(example) ?? 0);
}
