import type { Results } from '../../activities/publish.js';
import type { Crawl, Pieces } from '../../activities/types.js';
import type { Model } from '../../core/learn/model.js';
import type { Settings } from '../../core/settings.js';
import type { Part } from '../../core/store/arrow.js';
import { on } from '../queues.js';
import type { Stages } from '../stages.js';

export type Siting = Pick<Results, 'tables' | 'metrics' | 'notes'>;

export async function rankSites(
  stages: Stages,
  { store }: Settings,
  { crawl, pieces, ports }: { crawl: Crawl; pieces: Pieces; model: Model; ports?: Part; inputs?: unknown },
): Promise<Siting> {
  const sites =
    ports &&
    (await stages.run('siting', () =>
      on('cpu', 'Rank the sites').scoreSites({ store, pieces, ports, reach: crawl.coverage.reach }),
    ));
  return { tables: { sites }, metrics: [], notes: [] };
}
