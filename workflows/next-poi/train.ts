import type { PublishedModel, StoredRanker } from '../../core/nextpoi/model.js';
import type { TrainingSettings } from '../../core/nextpoi/settings.js';
import { on } from '../queues.js';
import { Stages } from '../stages.js';
import { prepare } from './prepare.js';

/** From a file of check-ins to a published recommender. An unchanged file is not learnt again. */
export async function trainNextPoi(settings: TrainingSettings): Promise<PublishedModel> {
  const stages = new Stages();
  const prepared = await prepare(stages, settings);
  const { data, embeddings } = prepared;

  const fit = (kind: 'untimed' | 'timed'): Promise<StoredRanker> =>
    stages.run(kind, async () => {
      const order = { isTimed: kind === 'timed', usesLbpr: true, seed: settings.seed, embeddings };
      return (await on('gpu', `Train the ${kind} ranker`).fitRanker({ data, order })).ranker;
    });
  const rankers = { untimed: await fit('untimed'), timed: await fit('timed') };

  return stages.run('publish', () =>
    on('cpu', 'Publish the model').publishRankers({ settings, prepared, rankers }),
  );
}
