import { resolveLocation } from '../../core/locations.js';
import type { Area } from '../../core/map/area.js';
import { checkHasSites, type RecommendedSite } from '../../core/siting/adviser.js';
import { exportSites } from '../../core/siting/export.js';
import { DEFAULT_COUNT, pickSites } from '../../core/siting/pick.js';
import { getJsonObject } from '../../core/store/objects.js';
import { Snapshot } from '../../core/store/snapshot.js';
import { readInput } from '../../datasets/inputs.js';
import { readOutline } from '../../datasets/outline.js';
import { log } from '../../infra/log.js';
import { addressFrom, type CommonFlags } from '../config.js';
import { formatTable, print } from '../output.js';

type Flags = CommonFlags &
  Partial<
    Record<'include' | 'exclude' | 'candidates' | 'out', string> &
      Record<'count' | 'spacing', number>
  >;

async function outlineAt(location?: string): Promise<Area | undefined> {
  return location ? readInput(location, readOutline) : undefined;
}

async function pick(
  snapshot: Snapshot,
  { count = DEFAULT_COUNT, spacing, include, exclude }: Flags,
): Promise<RecommendedSite[]> {
  const picked = await pickSites(snapshot, {
    count,
    spacing,
    include: await outlineAt(include),
    exclude: await outlineAt(exclude),
  });
  if (picked.length < count) log.warn(`Only ${picked.length} sites meet the constraints.`);
  return picked;
}

async function judge(snapshot: Snapshot, candidates: string): Promise<RecommendedSite[]> {
  checkHasSites(snapshot);
  const { follow } = await import('../follow.js');
  const { store, manifest } = snapshot;
  const verdicts = await follow({
    workflow: 'shortlist',
    settings: {
      store: store.location,
      name: manifest.region,
      snapshot: manifest.id,
      candidates: resolveLocation(candidates),
    },
    title: `shortlist for ${manifest.region}`,
    needsTensorFlow: true,
  });
  return getJsonObject(store, verdicts);
}

function forPeople(site: RecommendedSite): object {
  const { rank, cell_id, expected_flow, flow_low, flow_high, metres_to_port } = site;
  return {
    rank,
    cell_id,
    position: `${site.lat.toFixed(5)},${site.lon.toFixed(5)}`,
    score: site.score.toFixed(2),
    agreement: site.agreement.toFixed(2),
    ...(expected_flow !== null && {
      flow: `${expected_flow.toFixed(1)} (${flow_low?.toFixed(1)}–${flow_high?.toFixed(1)})`,
    }),
    ...(metres_to_port !== null && { metres_to_port }),
    reasons: site.obstacle ?? site.reasons.join(', '),
    ...(site.similar_ports.length > 0 && { most_like: site.similar_ports[0] }),
  };
}

export async function sites(flags: Flags): Promise<void> {
  const snapshot = await Snapshot.open(addressFrom(flags));
  const found = flags.candidates
    ? (await judge(snapshot, flags.candidates)).slice(0, flags.count)
    : await pick(snapshot, flags);
  if (flags.out) await exportSites(found, flags.out);
  print(flags.json, found, () => formatTable(found.map(forPeople)));
}
