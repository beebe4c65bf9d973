import type { Ground, Siting, Trial } from '../../activities/siting/learn.js';
import type { OperatorFiles } from '../../activities/siting/operator-files.js';
import type { Crawl, Pieces } from '../../activities/types.js';
import type { Model } from '../../core/learn/model.js';
import type { Settings } from '../../core/settings.js';
import type { Part } from '../../core/store/arrow.js';
import { embedWindows } from '../embedding.js';
import { on } from '../queues.js';
import type { Stages } from '../stages.js';

interface Region {
  inputs: OperatorFiles;
  crawl: Crawl;
  pieces: Pieces;
  model: Model;
  ports?: Part;
}

/** Ranks the region's cells, and tests the site model in every way that the data allows. */
export async function rankSites(
  stages: Stages,
  settings: Settings,
  { inputs, crawl, pieces, model, ports }: Region,
): Promise<Siting> {
  const { store, flowThreshold, openedBefore } = settings;
  const { earlierPorts, unjoinedTrips: trips } = inputs;

  const teachers: Ground[] = [];
  for (const { batches, ...teacher } of inputs.teachers) {
    teachers.push({ ...teacher, pieces: await embedWindows(stages, settings, { batches }, model) });
  }
  if (!ports && teachers.length === 0) return { tables: {}, metrics: [], notes: [] };

  return stages.run('siting', async () => {
    const joined =
      ports &&
      trips &&
      (await on('cpu', 'Join the trips to the ports').joinTrips({ store, ports, trips }));
    const ground: Ground = { pieces, reach: crawl.coverage.reach, ports: joined?.ports ?? ports };
    const trials: Trial[] = [
      { protocol: 'paper' },
      { protocol: 'spatial' },
      { protocol: 'growth', earlierPorts, openedBefore },
    ];
    if (teachers.length > 0) trials.push({ protocol: 'transfer', teachers });

    const results = await Promise.all([
      on('cpu', 'Rank the sites').scoreSites({ store, ground, teachers, flowThreshold }),
      ...(ports ? trials : []).map((trial) =>
        on('cpu', `Test the site model: ${trial.protocol}`).testSiting({ store, ground, trial }),
      ),
    ]);
    return {
      tables: { ports: ground.ports, ...results[0].tables },
      metrics: results.flatMap(({ metrics }) => metrics),
      notes: [...(joined?.notes ?? []), ...results.flatMap(({ notes }) => notes)],
    };
  });
}
