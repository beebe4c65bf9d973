import { type LabelQuality, measureLabels } from '../core/learn/label-quality.js';
import type { Model } from '../core/learn/model.js';
import { withRole } from '../core/map/pieces.js';
import type { Metric } from '../core/metrics.js';
import { portsOf } from '../core/siting/ports.js';
import { rankSites } from '../core/siting/sites.js';
import { getTable, type Part, putTable } from '../core/store/arrow.js';
import { getJsonObject } from '../core/store/objects.js';
import { once } from '../core/store/steps.js';
import { openStore } from '../core/store/store.js';
import type { Pieces } from './types.js';

export async function scoreLabels(input: {
  store: string;
  pieces: Pieces;
  model: Model;
}): Promise<LabelQuality> {
  const store = await openStore(input.store);
  return once(store, 'labels', [input.pieces, input.model.trainedBlocks], async () =>
    measureLabels(
      store,
      withRole(await getJsonObject(store, input.pieces), 'learning'),
      input.model,
    ),
  );
}

export interface Siting {
  sites: Part;
  metrics: Metric[];
}

export async function scoreSites(input: {
  store: string;
  pieces: Pieces;
  ports: Part;
}): Promise<Siting> {
  const store = await openStore(input.store);
  return once(store, 'siting', [input.pieces, input.ports], async () => {
    const ports = portsOf(await getTable(store, input.ports));
    const sites = await rankSites(store, await getJsonObject(store, input.pieces), ports);
    return { sites: await putTable(store, 'sites', sites), metrics: [] };
  });
}
