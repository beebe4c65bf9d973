import type { Crawl, Inputs } from '../../activities/types.js';
import type { Settings } from '../../core/settings.js';
import { on } from '../queues.js';
import type { Stages } from '../stages.js';

export function crawlMap(stages: Stages, settings: Settings, inputs: Inputs): Promise<Crawl> {
  return stages.run('crawl', () =>
    on('crawl', 'Cut the map into shards').crawl({ settings, inputs }),
  );
}
