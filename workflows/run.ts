import { workflowInfo } from '@temporalio/workflow';
import type { Publication, Results } from '../activities/publish.js';
import type { Settings } from '../core/settings.js';
import { crawlMap } from './crawling/crawl.js';
import { embedWindows, renderWindows, trainModel } from './embedding.js';
import { on } from './queues.js';
import { rankSites } from './siting/rank.js';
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

  const [inputs, choice] = await stages.run('inputs', () =>
    Promise.all([
      on('crawl', 'Read the area, points and ports').readInputs({ settings }),
      on('cpu', 'Keep the model or order one').chooseModel({ settings }),
    ]),
  );
  const crawl = await crawlMap(stages, settings, inputs);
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
        stageSeconds: stages.seconds,
        ...made,
        notes: [...inputs.notes, ...notes, ...(made.notes ?? [])],
        tables: { ports, ...made.tables },
      }),
    );
  if (until === 'crawl') return publish();

  const windows = await renderWindows(stages, settings, batches);
  if (until === 'render') return publish({ pieces: windows.all });

  const model =
    'kept' in choice ? choice.kept : await trainModel(stages, settings, windows, choice.order);
  if (until === 'train') return publish({ pieces: windows.all, model });

  const earlier = 'kept' in choice ? choice.earlier : undefined;
  const pieces = await embedWindows(stages, settings, windows, model, earlier);
  if (until === 'embed') return publish({ pieces, model });

  const labels = await stages.run('evaluate', () =>
    on('cpu', 'Score the labels on held-out blocks').scoreLabels({ store, pieces, model }),
  );
  const siting = await rankSites(stages, settings, { crawl, pieces, model, ports });
  return publish({
    pieces,
    model,
    tables: { label_metrics: labels.perLabel, ...siting.tables },
    metrics: [...labels.metrics, ...siting.metrics],
    notes: siting.notes,
  });
}
