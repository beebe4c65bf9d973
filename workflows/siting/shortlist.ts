import type { Shortlist } from '../../activities/siting/shortlist.js';
import type { RecommendedSite } from '../../core/siting/adviser.js';
import type { ObjectKey } from '../../core/store/objects.js';
import { embedWindows, renderWindows } from '../embedding.js';
import { on } from '../queues.js';
import { Stages } from '../stages.js';

/** Draws, embeds and scores the user's candidates with a snapshot's models. It publishes nothing. */
export async function shortlist(request: Shortlist): Promise<ObjectKey<RecommendedSite[]>> {
  const stages = new Stages();
  const { settings, model, batches, surroundings } = await stages.run('inputs', () =>
    on('crawl', 'Read the candidates').planShortlist(request),
  );
  const windows = await renderWindows(stages, settings, batches);
  const all = [...windows.batches, { pieces: surroundings, shards: 0 }];
  const pieces = await embedWindows(stages, settings, { batches: all }, model, surroundings);
  return stages.run('siting', () =>
    on('cpu', 'Score the candidates').judgeShortlist({ ...request, pieces }),
  );
}
