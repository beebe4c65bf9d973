import { durable, type Runners } from '../runners.js';
import { readPage } from './agenda.js';
import { fetchBlock } from './fetch.js';
import { cutReplies, listBlocks, type OverpassOrder } from './overpass.js';

export function crawlingActivities(run: Runners) {
  const { threads } = run;
  const survey = (order: OverpassOrder, signal: AbortSignal) =>
    threads.of('crawling', signal).surveyServer(order);
  return {
    crawl: {
      listBlocks: durable(async (order: OverpassOrder, signal) =>
        listBlocks(order, await survey(order, signal)),
      ),
      readPage: durable(readPage),
      fetchBlock: durable((input: Parameters<typeof fetchBlock>[0], signal) =>
        fetchBlock(input, threads.of('osm', signal), signal),
      ),
      cutReplies: durable(async (order: OverpassOrder, signal, report) =>
        cutReplies(order, await survey(order, signal), threads.of('osm', signal), report),
      ),
    },
    cpu: {
      listTiles: run.onThread('crawling', (tasks) => tasks.listTiles),
      cropTiles: run.onThread('crawling', (tasks) => tasks.cropTiles),
    },
  };
}
