import { sum } from '../../core/collections.js';
import { checkFeatures, comparable } from '../../core/store/gates.js';
import { currentManifest, type Vitals } from '../../core/store/manifest.js';
import { getJsonObject, sha256 } from '../../core/store/objects.js';
import { openStore } from '../../core/store/store.js';
import type { Crawl, Inputs, Run } from '../types.js';

/** Measures the crawled map, and refuses one that has shrunk before any work is spent on it. */
export async function checkMap({
  settings,
  inputs,
  crawl,
}: Run & { inputs: Inputs; crawl: Crawl }): Promise<{ now: Vitals; before?: Vitals }> {
  const store = await openStore(settings.store);
  const now: Vitals = {
    scope: sha256(JSON.stringify([inputs.area, inputs.points?.box])).slice(0, 16),
    features: sum((await getJsonObject(store, crawl.shards)).map(({ features }) => features)),
  };
  const before = comparable(await currentManifest(store, settings.name), now.scope);
  if (!settings.force && !settings.until) checkFeatures(before, now, settings.maxFeatureLoss);
  return { now, before };
}
