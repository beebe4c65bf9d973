/** The typed API: start a job, and read what it published. Temporal loads only when a job starts. */
import type { Publication } from './activities/publish.js';
import { resolveLocations } from './core/locations.js';
import type { EvaluationOptions, TrainingOptions } from './core/nextpoi/settings.js';
import { type Options, parseSettings } from './core/settings.js';
import type { Watcher } from './worker/follow.js';
import type { Job, ResultOf, WorkflowName } from './worker/jobs.js';
import { evaluationJob, trainingJob } from './worker/next-poi.js';

export { CorruptionError, GateError, InputError, SetupError } from './core/errors.js';
export type { Metric } from './core/metrics.js';
export {
  type Question,
  type Recommendation,
  type RecommendedPoi,
  Recommender,
} from './core/nextpoi/recommender.js';
export { EmbeddingIndex } from './core/semantics/embedding-index.js';
export {
  type Arithmetic,
  findSimilar,
  type Neighbour,
  type Place,
} from './core/semantics/similar.js';
export type { RecommendedSite } from './core/siting/adviser.js';
export { type Constraints, pickSites } from './core/siting/pick.js';
export { type Diff, diffSnapshots } from './core/store/diff.js';
export { exportTable } from './core/store/export.js';
export type { Manifest } from './core/store/manifest.js';
export { Snapshot, type SnapshotAddress } from './core/store/snapshot.js';
export { readStudies, type StudyRecord } from './core/studies/record.js';
export type { RunStatus } from './worker/status.js';
export type { EvaluationOptions, Options, Publication, TrainingOptions, Watcher };

async function perform<Name extends WorkflowName>(
  job: Job<Name>,
  watcher?: Watcher,
): Promise<ResultOf<Name>> {
  const { runToEnd } = await import('./worker/follow.js');
  return runToEnd(job, watcher);
}

/** Does what `esle run` does, with the same settings. */
export async function run(options: Options, watcher?: Watcher): Promise<Publication> {
  const { runJob } = await import('./worker/jobs.js');
  return perform(runJob(resolveLocations(parseSettings(options))), watcher);
}

/** Does what `esle next-poi train` does. `Recommender.open` then loads the model. */
export async function trainNextPoi(
  options: TrainingOptions,
  watcher?: Watcher,
): Promise<ResultOf<'trainNextPoi'>> {
  return perform(trainingJob(options), watcher);
}

/** Does what `esle next-poi evaluate` does. */
export async function evaluateNextPoi(
  options: EvaluationOptions,
  watcher?: Watcher,
): Promise<ResultOf<'evaluateNextPoi'>> {
  return perform(evaluationJob(options), watcher);
}
