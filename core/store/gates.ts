/** What must hold before a snapshot replaces the current one. */
import { GateError } from '../errors.js';
import { matrixOf } from './arrow.js';
import type { Manifest } from './manifest.js';
import { Snapshot } from './snapshot.js';
import type { Store } from './store.js';

export async function checkGates(store: Store, manifest: Manifest): Promise<void> {
  const { expected, present } = manifest.cells;
  if (present !== expected)
    throw new GateError(`Only ${present} of ${expected} cells have a vector.`);
  for await (const table of new Snapshot(store, manifest).read('embeddings')) {
    if (
      !['vector', 'context'].every((name) => matrixOf(table, name).values.every(Number.isFinite))
    ) {
      throw new GateError('Some vectors are not finite. Train again with --retrain.');
    }
  }
}
