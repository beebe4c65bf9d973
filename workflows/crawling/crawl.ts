import { setHandler, startChild, workflowInfo } from '@temporalio/workflow';
import type { Agenda } from '../../activities/crawling/agenda.js';
import type { Crawl, Inputs, Pieces } from '../../activities/types.js';
import type { Settings } from '../../core/settings.js';
import type { Windows } from '../embedding.js';
import { on } from '../queues.js';
import { setPaused, type Stages } from '../stages.js';
import { fetchBlocks, retryFailed } from './blocks.js';

/** A crawl may last for days, so it runs in a child, to which the run passes its signals on. */
function work(stages: Stages, name: string, agenda: Agenda): Promise<void> {
  const workflowId = `${workflowInfo().workflowId}-${name}`;
  return stages.run(name, async (stage) => {
    stage.child = workflowId;
    stages.show();
    const child = await startChild(fetchBlocks, {
      workflowId,
      args: [agenda],
      staticSummary: `blocks from ${agenda.policy.endpoint}`,
    });
    // The child may have ended by the time a signal reaches it.
    const ignore = (): void => undefined;
    setHandler(retryFailed, () => void child.signal(retryFailed).catch(ignore));
    stages.onPause = (isPaused): void => void child.signal(setPaused, isPaused).catch(ignore);
    if (stages.isPaused) stages.onPause(true);
    await child.result();
    stages.onPause = undefined;
  });
}

/** The batches of windows, with pictures from the tile server at `url`. */
export async function crawlTiles(
  stages: Stages,
  settings: Settings,
  url: string,
  { batches, all: region }: Windows,
): Promise<Pieces[]> {
  const { store } = settings;
  const agenda = await on('cpu', 'List the tiles to fetch').listTiles({ settings, url, region });
  await work(stages, 'tiles', agenda);
  return stages.fanOut('crop', batches, (i, summary) =>
    on('cpu', summary).cropTiles({ store, url, region, batch: batches[i].pieces }),
  );
}

export async function crawlMap(stages: Stages, settings: Settings, inputs: Inputs): Promise<Crawl> {
  const { overpass } = settings;
  if (!overpass) {
    return stages.run('crawl', () =>
      on('crawl', 'Cut the map into shards').crawl({ settings, inputs }),
    );
  }
  // Only a schedule starts a run as a child.
  const isRecurring = workflowInfo().parent !== undefined;
  const order = { settings, inputs, url: overpass, isRecurring };
  await work(stages, 'fetch', await on('crawl', 'List the blocks to fetch').listBlocks(order));
  return stages.run('crawl', () => on('crawl', 'Cut the replies into shards').cutReplies(order));
}
