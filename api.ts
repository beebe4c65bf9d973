/** The typed API: start a run, and read what it published. */
import type { Publication } from './activities/publish.js';
import { resolveLocations } from './core/locations.js';
import { type Options, parseSettings } from './core/settings.js';
import type { Watcher } from './worker/follow.js';

export { CorruptionError, GateError, InputError, SetupError } from './core/errors.js';
export { findSimilar, type Neighbour, type Place } from './core/semantics/similar.js';
export type { Recommendation } from './core/siting/adviser.js';
export { type Constraints, pickSites } from './core/siting/pick.js';
export { exportTable } from './core/store/export.js';
export type { Manifest } from './core/store/manifest.js';
export { Snapshot, type SnapshotAddress } from './core/store/snapshot.js';
export type { RunStatus } from './worker/status.js';
export type { Options, Publication, Watcher };

/** Does what `esle run` does, with the same settings. */
export async function run(options: Options, watcher?: Watcher): Promise<Publication> {
  const settings = resolveLocations(parseSettings(options));
  const { runToEnd } = await import('./worker/follow.js');
  const { runJob } = await import('./worker/jobs.js');
  return runToEnd(runJob(settings), watcher);
}
