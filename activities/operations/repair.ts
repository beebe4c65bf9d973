import { currentManifest } from '../../core/store/manifest.js';
import { keysIn } from '../../core/store/objects.js';
import { References } from '../../core/store/references.js';
import { openStore } from '../../core/store/store.js';
import { findFaults, setAside } from '../../core/store/verify.js';
import type { Run } from '../types.js';

/** Damage seldom comes alone, so this checks all of the current snapshot as well as what was named. */
export async function setDamagedAside({
  settings,
  complaint,
}: Run & { complaint: string }): Promise<void> {
  const store = await openStore(settings.store);
  const current = await currentManifest(store, settings.name);
  const suspects = await new References(store).from(keysIn([complaint, current]));
  for (const { key } of await findFaults(store, suspects)) await setAside(store, key);
}
