/** The `sites` and `site_model` tables. */
import type { Cell } from '../map/grids.js';
import { type Piece, withRole } from '../map/pieces.js';
import { columnOf, type Columns, doubles, integers, texts } from '../store/arrow.js';
import type { Store } from '../store/store.js';
import type * as arrow from 'apache-arrow';
import type { Network } from './network.js';
import { assess, type Assessment, type SiteModel } from './site-model.js';
import { obstacleAt, sitesIn } from './sites.js';

type Ranked = Cell & Assessment & { metresToPort: number };

/** Every published cell where a new port could stand, best first. */
export async function rankCells(
  store: Store,
  pieces: readonly Piece[],
  model: SiteModel,
  network: Network,
): Promise<Columns> {
  const ranked: Ranked[] = [];
  for (const piece of withRole(pieces, 'published')) {
    for (const site of await sitesIn(store, piece)) {
      if (obstacleAt(site) || network.holds(site)) continue;
      const { id, lat, lon } = site;
      ranked.push({
        id,
        lat,
        lon,
        metresToPort: network.metresTo(site),
        ...assess(model, network, site),
      });
    }
  }
  ranked.sort((a, b) => b.score - a.score);

  const column = (valueOf: (site: Ranked) => number | undefined): arrow.Vector =>
    doubles(ranked.map(valueOf));
  return {
    rank: integers(ranked.map((_, i) => i + 1)),
    cell_id: texts(ranked.map(({ id }) => id)),
    lat: column(({ lat }) => lat),
    lon: column(({ lon }) => lon),
    score: column(({ score }) => score),
    agreement: column(({ agreement }) => agreement),
    expected_flow: column(({ flow }) => flow?.expected),
    flow_low: column(({ flow }) => flow?.low),
    flow_high: column(({ flow }) => flow?.high),
    metres_to_port: column(({ metresToPort }) =>
      metresToPort < Infinity ? metresToPort : undefined,
    ),
  };
}

export const siteModelColumns = (model: SiteModel): Columns => ({
  json: texts([JSON.stringify(model)]),
});

export const siteModelOf = (table: arrow.Table): SiteModel =>
  JSON.parse(columnOf<string>(table, 'json')[0]) as SiteModel;
