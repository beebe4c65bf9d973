import { workflowInfo } from '@temporalio/workflow';
import type { Publication, Results } from '../activities/publish.js';
import type { Pieces } from '../activities/types.js';
import type { Settings } from '../core/settings.js';
import { on } from './queues.js';
import { Stages } from './stages.js';

/** Sorts by time, and is the same for every attempt to publish. */
function snapshotId(): string {
  const { startTime, runId } = workflowInfo();
  return `${startTime.toISOString().replace(/[-:]|\.\d+/g, '')}-${runId.slice(-6)}`;
}

/** From a region's map to its published snapshot. Every step skips what the store already has. */
export async function run(settings: Settings): Promise<Publication> {
  const { store, until } = settings;
  const stages = new Stages();
  const gather = (batches: Pieces[]): Promise<Pieces> =>
    on('cpu', 'List the pieces').gather({ store, batches });

  const [inputs, choice] = await stages.run('inputs', () =>
    Promise.all([
      on('crawl', 'Read the area, points and ports').readInputs({ settings }),
      on('cpu', 'Keep the model or order one').chooseModel({ settings }),
    ]),
  );
  const crawl = await stages.run('crawl', () =>
    on('crawl', 'Cut the map into shards').crawl({ settings, inputs }),
  );
  const { batches, ports, notes } = await stages.run('plan', () =>
    on('cpu', 'Deal the shards into batches').plan({ settings, inputs, crawl }),
  );

  const publish = (made: Partial<Results> = {}): Promise<Publication> =>
    stages.run('publish', () =>
      on('cpu', until ? 'Write the draft' : 'Check and publish the snapshot').publish({
        id: snapshotId(),
        settings,
        crawl,
        metrics: [],
        notes: [...inputs.notes, ...notes],
        stageSeconds: stages.seconds,
        ...made,
        tables: { ports, ...made.tables },
      }),
    );
  if (until === 'crawl') return publish();

  const rendered = await stages.fanOut('render', batches, (i, summary) =>
    on('cpu', summary).render({ store, batch: batches[i].key }),
  );
  const drawn = await gather(rendered);
  if (until === 'render') return publish({ pieces: drawn });

  const model =
    'kept' in choice
      ? choice.kept
      : await stages.run('train', () =>
          on('gpu', 'Train the encoder').train({ store, pieces: drawn, ...choice.order }),
        );
  if (until === 'train') return publish({ pieces: drawn, model });

  const earlier = 'kept' in choice ? choice.earlier : undefined;
  const embedded = await stages.fanOut('embed', batches, (i, summary) =>
    on('gpu', summary).embed({ store, batch: rendered[i], weights: model.weights, earlier }),
  );
  const region = await gather(embedded);
  const pooled = await stages.fanOut('context', batches, (i, summary) =>
    on('cpu', summary).addContext({ store, batch: embedded[i], region }),
  );
  const pieces = await gather(pooled);
  if (until === 'embed') return publish({ pieces, model });

  const [labels, siting] = await stages.run('evaluate', () =>
    Promise.all([
      on('cpu', 'Score the labels on held-out blocks').scoreLabels({ store, pieces, model }),
      ports && on('cpu', 'Rank the sites').scoreSites({ store, pieces, ports }),
    ]),
  );
  return publish({
    pieces,
    model,
    tables: { label_metrics: labels.perLabel, sites: siting?.sites },
    metrics: [...labels.metrics, ...(siting?.metrics ?? [])],
  });
}
