/** Makes the case for a site from a published snapshot. */
import { groupBy } from '../collections.js';
import { InputError } from '../errors.js';
import type { LatLon } from '../map/box.js';
import { type Piece, type Role, withRole } from '../map/pieces.js';
import { tileOf } from '../map/tiles.js';
import { seeded, shuffled } from '../random.js';
import { getTable } from '../store/arrow.js';
import { getJsonObject } from '../store/objects.js';
import type { Snapshot } from '../store/snapshot.js';
import { Network } from './network.js';
import { getPorts } from './ports.js';
import { siteModelOf } from './ranking.js';
import { reasonsFor } from './reasons.js';
import { assess, type SiteModel } from './site-model.js';
import { latticeCellOf, latticeCentreOf, obstacleAt, type Site, sitesIn } from './sites.js';

export interface RecommendedSite extends LatLon {
  rank: number;
  cell_id: string;
  score: number;
  agreement: number;
  /** Departures and arrivals an hour, with an 80% interval. Null when no flows are known. */
  expected_flow: number | null;
  flow_low: number | null;
  flow_high: number | null;
  metres_to_port: number | null;
  similar_ports: string[];
  reasons: string[];
  /** Why no port can stand there. Only a shortlist can hold such a place. */
  obstacle: string | null;
}

const SIMILAR_PORTS = 3;
/** A larger network is compared with by sample, as each port takes a few kilobytes. */
const MAX_PEERS = 10_000;

export function checkHasSites({ tableNames, manifest }: Snapshot): void {
  if (!tableNames.includes('sites'))
    throw new InputError(
      `${manifest.region} has no ranked sites. Run it with --ports, --trips or --ports-of.`,
    );
}

/** The sites with those ids, fetching only the tiles that they are in. */
export async function findSites(
  { store, manifest }: Snapshot,
  role: Role,
  cells: readonly (LatLon & { id: string })[],
): Promise<Map<string, Site>> {
  const wanted = groupBy(cells, tileOf);
  const pieces: Piece[] = manifest.pieces ? await getJsonObject(store, manifest.pieces) : [];
  const found = new Map<string, Site>();
  for (const piece of withRole(pieces, role).filter(({ tile }) => wanted.has(tile))) {
    const ids = new Set(wanted.get(piece.tile)?.map(({ id }) => id));
    for (const site of await sitesIn(store, piece, ({ id }) => ids.has(id)))
      found.set(site.id, site);
  }
  return found;
}

export class Adviser {
  private constructor(
    private readonly model: SiteModel,
    readonly network: Network,
    private readonly peers: { label: string; site: Site }[],
  ) {}

  static async open(snapshot: Snapshot): Promise<Adviser> {
    checkHasSites(snapshot);
    const { store, manifest } = snapshot;
    const model = siteModelOf(await getTable(store, snapshot.partsOf('site_model')[0]));
    const ports = await getPorts(store, manifest.tables.ports?.[0]);
    const compared =
      ports.length > MAX_PEERS ? shuffled(ports, seeded('peers')).slice(0, MAX_PEERS) : ports;
    const cells = compared.map(latticeCellOf).map((id) => ({ id, ...latticeCentreOf(id) }));
    const sites = await findSites(snapshot, 'learning', cells);
    const namesakes = groupBy(ports, ({ name }) => name);
    const peers = compared.flatMap(({ id, name }, i) => {
      const label = !name ? id : namesakes.get(name)?.length === 1 ? name : `${name} (${id})`;
      const site = sites.get(cells[i].id);
      return site ? [{ label, site }] : [];
    });
    return new Adviser(model, new Network(ports), peers);
  }

  /** The sites, best first, and the impossible ones last. */
  recommend(sites: readonly Site[]): RecommendedSite[] {
    const assessed = sites
      .map((site) => ({
        site,
        obstacle: obstacleAt(site) ?? null,
        ...assess(this.model, this.network, site),
      }))
      .sort((a, b) => +Boolean(a.obstacle) - +Boolean(b.obstacle) || b.score - a.score);
    return assessed.map(({ site, obstacle, score, agreement, flow }, i) => {
      const metres = this.network.metresTo(site);
      return {
        rank: i + 1,
        cell_id: site.id,
        lat: site.lat,
        lon: site.lon,
        score,
        agreement,
        expected_flow: flow?.expected ?? null,
        flow_low: flow?.low ?? null,
        flow_high: flow?.high ?? null,
        metres_to_port: metres < Infinity ? Math.round(metres) : null,
        similar_ports: this.portsLike(site),
        reasons: reasonsFor(this.model, this.network.describe(site)),
        obstacle,
      };
    });
  }

  /** By the distance between standardised embeddings, surroundings included. */
  private portsLike({ embedding }: Site): string[] {
    const { spreads } = this.model.scale.embedding;
    const distanceTo = (other: Site): number => {
      let squares = 0;
      for (let d = 0; d < embedding.length; d++)
        squares += ((embedding[d] - other.embedding[d]) / spreads[d]) ** 2;
      return squares;
    };
    return this.peers
      .map(({ label, site }) => ({ label, distance: distanceTo(site) }))
      .sort((a, b) => a.distance - b.distance)
      .slice(0, SIMILAR_PORTS)
      .map(({ label }) => label);
  }
}
