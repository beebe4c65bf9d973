/** What must hold before a snapshot replaces the current one. */
import { GateError } from '../errors.js';
import { matrixOf } from './arrow.js';
import type { Manifest, Vitals } from './manifest.js';
import type { Snapshot } from './snapshot.js';

const OVERRIDE = 'The last snapshot stays current. If the change is meant, run again with --force.';

/** The snapshot's vitals, unless the user has since asked for other ground. */
export function comparable(previous: Manifest | undefined, scope: string): Vitals | undefined {
  return previous?.vitals?.scope === scope ? previous.vitals : undefined;
}

/** An extract that is cut off between two blocks is a valid file; only its size gives it away. */
export function checkFeatures(before: Vitals | undefined, now: Vitals, maxLoss: number): void {
  if (!before || now.features >= (1 - maxLoss) * before.features) return;
  const percent = Math.round(100 * (1 - now.features / before.features));
  throw new GateError(
    `The map has lost ${percent}% of its features since the last snapshot (${before.features} to ` +
      `${now.features}), which is past --max-feature-loss. Is the extract cut off? ${OVERRIDE}`,
  );
}

export function checkQuality(before: Vitals | undefined, now: Vitals, maxDrop: number): void {
  if (before?.quality === undefined || now.quality === undefined) return;
  if (now.quality >= before.quality - maxDrop) return;
  throw new GateError(
    `Label quality (micro F1) fell from ${before.quality.toFixed(3)} to ` +
      `${now.quality.toFixed(3)}, which is past --max-quality-drop. ${OVERRIDE}`,
  );
}

/** No setting overrides this one. */
export async function checkWhole(snapshot: Snapshot): Promise<void> {
  const { expected, present } = snapshot.manifest.cells;
  if (present !== expected)
    throw new GateError(`Only ${present} of ${expected} cells have a vector.`);
  for await (const table of snapshot.read('embeddings')) {
    if (
      !['vector', 'context'].every((name) => matrixOf(table, name).values.every(Number.isFinite))
    ) {
      throw new GateError('Some vectors are not finite. Train again with --retrain.');
    }
  }
}
