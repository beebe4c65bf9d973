import type { ObjectiveName } from '../model.js';
import { autoencoder } from './autoencoder.js';
import { labels, measures } from './labels.js';
import type { Objective } from './objective.js';
import { tile2vec } from './tile2vec.js';

export const OBJECTIVES: Record<ObjectiveName, Objective> = {
  labels,
  measures,
  tile2vec,
  autoencoder,
};
