/** The stages from shards to vectors, which runs, studies and siting share. */
import type { ModelOrder } from '../activities/choose-model.js';
import type { Pieces, Plan } from '../activities/types.js';
import type { Model } from '../core/learn/model.js';
import type { Settings } from '../core/settings.js';
import { crawlTiles } from './crawling/crawl.js';
import { on } from './queues.js';
import type { Stages } from './stages.js';

/** A region's rendered windows, by batch and as a whole. */
export interface Windows {
  batches: { pieces: Pieces; shards: number }[];
  all: Pieces;
}

function gather(store: string, batches: Pieces[]): Promise<Pieces> {
  return on('cpu', 'List the pieces').gather({ store, batches });
}

export async function renderWindows(
  stages: Stages,
  settings: Settings,
  batches: Plan['batches'],
): Promise<Windows> {
  const { store, profile, tiles } = settings;
  const windowsOf = async (pieces: Pieces[]): Promise<Windows> => ({
    batches: batches.map(({ shards }, i) => ({ pieces: pieces[i], shards })),
    all: await gather(store, pieces),
  });
  const inColour = profile === 'paper' && !tiles;
  const windows = await windowsOf(
    await stages.fanOut('render', batches, (i, summary) =>
      on('cpu', summary).render({ store, batch: batches[i].key, inColour }),
    ),
  );
  return tiles ? windowsOf(await crawlTiles(stages, settings, tiles, windows)) : windows;
}

export function trainModel(
  stages: Stages,
  settings: Settings,
  windows: Windows,
  order: ModelOrder,
): Promise<Model> {
  return stages.run('train', () => train(settings, windows.all, order, 'Train the encoder'));
}

export async function train(
  { store, device }: Pick<Settings, 'store' | 'device'>,
  pieces: Pieces,
  order: ModelOrder,
  summary: string,
): Promise<Model> {
  const file = order.recipe.weights;
  const pretrained =
    file && (await on('crawl', 'Read the starting weights').importWeights({ store, file }));
  return on('gpu', summary).train({ store, device, pieces, pretrained, ...order });
}

/** Vectors are copied from the `earlier` pieces, of the same model, wherever a window is unchanged. */
export async function embedWindows(
  stages: Stages,
  { store, device }: Settings,
  { batches }: Pick<Windows, 'batches'>,
  { recipe, weights }: Model,
  earlier?: Pieces,
): Promise<Pieces> {
  const embedded = await stages.fanOut('embed', batches, (i, summary) =>
    on('gpu', summary).embed({ store, device, batch: batches[i].pieces, recipe, weights, earlier }),
  );
  const region = await gather(store, embedded);
  const pooled = await stages.fanOut('context', batches, (i, summary) =>
    on('cpu', summary).addContext({ store, batch: embedded[i], region }),
  );
  return gather(store, pooled);
}
