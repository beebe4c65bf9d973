import type { Prepared } from '../../activities/next-poi/tasks.js';
import type { TrainingSettings } from '../../core/nextpoi/settings.js';
import { on } from '../queues.js';
import type { Stages } from '../stages.js';

export function prepare(stages: Stages, settings: TrainingSettings): Promise<Prepared> {
  return stages.run('inputs', async () => {
    const prepared = await on('crawl', 'Read the check-ins').storeCheckins(settings);
    const region = settings.embeddings;
    if (!region) return prepared;
    return on('cpu', `Look up the POIs in ${region}`).embedPois({ ...prepared, region });
  });
}
