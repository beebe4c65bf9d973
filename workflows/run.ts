import { ActivityFailure, isCancellation, workflowInfo } from '@temporalio/workflow';
import type { Publication, Results } from '../activities/publish.js';
import type { Pieces } from '../activities/types.js';
import type { LabelQuality } from '../core/learn/label-quality.js';
import type { Model } from '../core/learn/model.js';
import type { Settings } from '../core/settings.js';
import { crawlMap } from './crawling/crawl.js';
import { embedWindows, renderWindows, trainModel } from './embedding.js';
import { causeOf } from './operations/failures.js';
import { driftOf, qualityOf } from './operations/quality.js';
import { repairing } from './operations/repair.js';
import { on } from './queues.js';
import { report } from './report.js';
import { rankSites } from './siting/rank.js';
import { Stages } from './stages.js';

/** Sorts by time, and is the same for every attempt to publish. */
function snapshotId(): string {
  const { startTime, runId } = workflowInfo();
  return `${startTime.toISOString().replace(/[-:]|\.\d+/g, '')}-${runId.slice(-6)}`;
}

/** From a region's map to its published snapshot. Every step skips what the store already has. */
export function run(settings: Settings): Promise<Publication> {
  return repairing(settings, (isRepair) => build(settings, isRepair));
}

async function build(settings: Settings, isRepair: boolean): Promise<Publication> {
  const { store, until } = settings;
  const stages = new Stages();

  const [inputs, choice] = await stages.run('inputs', () =>
    Promise.all([
      on('crawl', 'Read the area, points and ports').readInputs({ settings }),
      on('cpu', 'Keep the model or order one').chooseModel({ settings }),
    ]),
  );
  const crawl = await crawlMap(stages, settings, inputs);
  const [{ batches, ports, notes }, vitals] = await stages.run('plan', () =>
    Promise.all([
      on('cpu', 'Deal the shards into batches').plan({ settings, inputs, crawl }),
      on('cpu', 'Compare the map with the last').checkMap({ settings, inputs, crawl }),
    ]),
  );

  const publish = (made: Partial<Results> = {}): Promise<Publication> =>
    stages.run('publish', () =>
      on('cpu', until ? 'Write the draft' : 'Check and publish the snapshot').publish({
        id: snapshotId(),
        settings,
        inputs,
        crawl,
        vitals: vitals.now,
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

  let model =
    'kept' in choice ? choice.kept : await trainModel(stages, settings, windows, choice.order);
  if (until === 'train') return publish({ pieces: windows.all, model });

  // The last snapshot's vectors may be what was damaged.
  const earlier = 'kept' in choice && !isRepair ? choice.earlier : undefined;
  let pieces = await embedWindows(stages, settings, windows, model, earlier);
  if (until === 'embed') return publish({ pieces, model });

  let labels = await evaluate(stages, store, pieces, model);
  const successor = 'kept' in choice && choice.successor;
  const drift = driftOf(vitals.before, labels.metrics);
  if (successor && drift > settings.maxDrift) {
    notes.push(`Label quality had drifted by ${drift.toFixed(3)}, so the model was retrained.`);
    model = await trainModel(stages, settings, windows, successor);
    pieces = await embedWindows(stages, settings, windows, model);
    labels = await evaluate(stages, store, pieces, model);
  }

  const siting = await rankSites(stages, settings, { crawl, pieces, model, ports, inputs });
  const publication = await publish({
    pieces,
    model,
    tables: { label_metrics: labels.perLabel, ...siting.tables },
    metrics: [...labels.metrics, ...siting.metrics],
    notes: siting.notes,
    vitals: { ...vitals.now, quality: qualityOf(labels.metrics) },
  });
  return withReport(stages, store, publication);
}

/** The snapshot is current by now, so the run has succeeded whatever becomes of its report. */
async function withReport(
  stages: Stages,
  store: string,
  published: Publication,
): Promise<Publication> {
  const { region: name, snapshot, notes } = published;
  try {
    return { ...published, report: await report(stages, { store, name, snapshot }) };
  } catch (error) {
    if (!(error instanceof ActivityFailure) || isCancellation(error)) throw error;
    return { ...published, notes: [...notes, `The report failed: ${causeOf(error).message}`] };
  }
}

function evaluate(
  stages: Stages,
  store: string,
  pieces: Pieces,
  model: Model,
): Promise<LabelQuality> {
  return stages.run('evaluate', () =>
    on('cpu', 'Score the labels on held-out blocks').scoreLabels({ store, pieces, model }),
  );
}
