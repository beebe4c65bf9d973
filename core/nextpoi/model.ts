/** A ranker in the store, and the record that publishes it. */
import { InputError } from '../errors.js';
import { getTable, type Matrix, matrixOf, type Part } from '../store/arrow.js';
import { listRegions } from '../store/manifest.js';
import { getJsonObject, type ObjectKey, readRecord } from '../store/objects.js';
import type { Store } from '../store/store.js';
import { Atlas } from './atlas.js';
import type { Catalogue, StoredCheckins } from './checkins.js';
import { Tensor } from './factors.js';
import type { Sources } from './ranker/features.js';
import { LBPR_TUNING } from './ranker/lists.js';
import type { Network } from './ranker/network.js';
import { type Ranker, rankerOf } from './ranker/predict.js';
import { recordKey } from './records.js';
import type { Counts } from './summary.js';
import { shapeOf } from './transitions.js';

export const MODEL_FORMAT = 1;

export interface StoredRanker {
  network: ObjectKey<Network>;
  /** LBPR's vectors, and the POIs' embeddings: tables with the one column `vector`. */
  factors?: Part;
  embeddings?: Part;
}

export interface PublishedModel {
  formatVersion: number;
  id: string;
  region: string;
  createdAt: string;
  source: string;
  counts: Counts;
  notes: string[];
  checkins: StoredCheckins;
  /** For a visit at an unknown time, and at a known one. */
  rankers: Record<'untimed' | 'timed', StoredRanker>;
}

export async function loadSources(
  store: Store,
  catalogue: Catalogue,
  { factors, embeddings }: Omit<StoredRanker, 'network'>,
): Promise<Sources> {
  const vectors = async (part: Part): Promise<Matrix> =>
    matrixOf(await getTable(store, part), 'vector');
  const shape = shapeOf({ checkins: catalogue, level: 'category', tuning: LBPR_TUNING });
  return {
    catalogue,
    atlas: new Atlas(catalogue.pois),
    tensor: factors && new Tensor(shape, (await vectors(factors)).values),
    embeddings: embeddings && (await vectors(embeddings)),
  };
}

export async function loadRanker(
  store: Store,
  catalogue: Catalogue,
  stored: StoredRanker,
): Promise<Ranker> {
  const sources = await loadSources(store, catalogue, stored);
  return rankerOf(sources, await getJsonObject(store, stored.network));
}

/** The named region's model or, when the store holds only one, that one. */
export async function findModel(store: Store, name?: string): Promise<PublishedModel> {
  const models: PublishedModel[] = [];
  for (const region of name ? [name] : await listRegions(store)) {
    const model = await readRecord<PublishedModel>(store, recordKey(region, 'model'));
    if (model) models.push(model);
  }
  if (models.length === 0) {
    const owner = name ? `${name} in ${store.location}` : store.location;
    throw new InputError(`${owner} has no next-POI model. Make one with \`esle next-poi train\`.`);
  }
  if (models.length > 1) {
    const names = models.map(({ region }) => region).join(', ');
    throw new InputError(
      `${store.location} holds several next-POI models. Choose one with --name: ${names}.`,
    );
  }
  if (models[0].formatVersion === MODEL_FORMAT) return models[0];
  throw new InputError(
    `The next-POI model of ${models[0].region} was made by another version of esle. Train it again.`,
  );
}
