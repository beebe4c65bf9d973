/** Learns from a region's ports: the published scores, and one test of them at a time. */
import type { Box } from '../../core/map/box.js';
import type { Metric } from '../../core/metrics.js';
import { learnFlow } from '../../core/siting/flow.js';
import { Network } from '../../core/siting/network.js';
import { getPorts, type Port, portColumns, portsOpenBefore } from '../../core/siting/ports.js';
import {
  growthProtocol,
  paperProtocol,
  spatialProtocol,
  transferProtocol,
} from '../../core/siting/protocols.js';
import { rankCells, siteModelColumns } from '../../core/siting/ranking.js';
import { learnSiteModel } from '../../core/siting/site-model.js';
import { loadExamples } from '../../core/siting/sites.js';
import type { Teacher } from '../../core/siting/transfer.js';
import { type Usage, withTrips } from '../../core/siting/usage.js';
import { type Part, putTable } from '../../core/store/arrow.js';
import { getJsonObject, type ObjectKey } from '../../core/store/objects.js';
import { once } from '../../core/store/steps.js';
import { openStore, type Store } from '../../core/store/store.js';
import type { Pieces } from '../types.js';

/** A region's embedded pieces, and its ports. */
export interface Ground {
  pieces: Pieces;
  reach: Box;
  ports?: Part;
}

export interface Siting {
  tables: Record<string, Part | undefined>;
  metrics: Metric[];
  notes: string[];
}

export type Trial =
  | { protocol: 'paper' | 'spatial' }
  | { protocol: 'growth'; earlierPorts?: Part; openedBefore?: string }
  | { protocol: 'transfer'; teachers: Ground[] };

async function load(store: Store, ground: Ground): Promise<Teacher & { ports: Port[] }> {
  const ports = await getPorts(store, ground.ports);
  const pieces = await getJsonObject(store, ground.pieces);
  return {
    sites: await loadExamples(store, { pieces, reach: ground.reach, ports }),
    network: new Network(ports),
    ports,
  };
}

const loadAll = (store: Store, grounds: Ground[]): Promise<Teacher[]> =>
  Promise.all(grounds.map((ground) => load(store, ground)));

export async function joinTrips(input: {
  store: string;
  ports: Part;
  trips: ObjectKey<Usage[]>;
}): Promise<{ ports: Part; notes: string[] }> {
  const store = await openStore(input.store);
  const { ports, notes } = withTrips(
    await getPorts(store, input.ports),
    await getJsonObject(store, input.trips),
  );
  return { ports: await putTable(store, 'ports', portColumns(ports)), notes };
}

export async function scoreSites({
  store: location,
  ...input
}: {
  store: string;
  ground: Ground;
  teachers: Ground[];
  flowThreshold?: number;
}): Promise<Siting> {
  const store = await openStore(location);
  return once(store, 'siting', input, async (): Promise<Siting> => {
    const { sites, network, ports } = await load(store, input.ground);
    const model = learnSiteModel(sites, network, await loadAll(store, input.teachers));
    if (!model)
      return {
        tables: {},
        metrics: [],
        notes: ['Sites: none are ranked. The area is too small, or no port is in a mapped cell.'],
      };

    const flow = learnFlow(sites, ports, input.flowThreshold);
    model.flow = flow?.model;
    const ranked = await rankCells(
      store,
      await getJsonObject(store, input.ground.pieces),
      model,
      network,
    );
    const hasFlows = ports.some(({ flowPerHour }) => flowPerHour !== undefined);
    return {
      tables: {
        sites: await putTable(store, 'sites', ranked),
        site_model: await putTable(store, 'site_model', siteModelColumns(model)),
      },
      metrics: flow?.metrics ?? [],
      notes: hasFlows && !flow ? ['Flow: too few ports have one to learn from.'] : [],
    };
  });
}

/** No metrics when the region has too few ports for the protocol. */
export async function testSiting({
  store: location,
  ...input
}: {
  store: string;
  ground: Ground;
  trial: Trial;
}): Promise<Siting> {
  const store = await openStore(location);
  const { ground, trial } = input;
  const found = (metrics: Metric[], note?: string): Siting => ({
    tables: {},
    metrics,
    notes: note && metrics.length > 0 ? [note] : [],
  });
  return once(store, 'siting', input, async () => {
    if (trial.protocol === 'growth') {
      const earlier = trial.earlierPorts
        ? { ports: await getPorts(store, trial.earlierPorts) }
        : portsOpenBefore(await getPorts(store, ground.ports), trial.openedBefore);
      if (!earlier) return found([]);
      const { sites, network } = await load(store, ground);
      const note =
        'day' in earlier && !trial.openedBefore
          ? `Growth: tested on the ports opened since ${earlier.day}; --opened-before sets that day.`
          : undefined;
      return found(growthProtocol(sites, new Network(earlier.ports), network), note);
    }
    const { sites, network } = await load(store, ground);
    if (trial.protocol === 'transfer')
      return found(transferProtocol(sites, network, await loadAll(store, trial.teachers)));
    return found((trial.protocol === 'paper' ? paperProtocol : spatialProtocol)(sites, network));
  });
}
