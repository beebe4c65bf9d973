/** The commands that change a store outside a run. */
import { InputError } from '../../core/errors.js';
import { collectGarbage, type Retention } from '../../core/store/garbage.js';
import { chooseRegion, DRAFT, listRegions, makeCurrent } from '../../core/store/manifest.js';
import { keysIn } from '../../core/store/objects.js';
import { openStore } from '../../core/store/store.js';
import { findFaults } from '../../core/store/verify.js';
import { log } from '../../infra/log.js';
import { workflowIdOf } from '../../worker/jobs.js';
import { maintain } from '../../worker/maintenance.js';
import { addressFrom, type CommonFlags } from '../config.js';
import { print } from '../output.js';
import { historyOf, idBefore, openIn, refuseIfFaulty } from './snapshots.js';

export async function rollback(id: string | undefined, flags: CommonFlags): Promise<void> {
  const { store, region } = await historyOf(flags);
  if (id === DRAFT) throw new InputError('A draft is not whole, so it cannot be made current.');
  await using maintenance = await maintain(store);
  const runId = workflowIdOf('run', { store: store.location, name: region });
  if (maintenance.jobs.some(({ workflowId }) => workflowId === runId)) {
    throw new InputError(
      `A run of ${region} is in progress, and would publish over the rollback. Wait for it, or end ` +
        `it with \`esle cancel --name ${region}\`.`,
    );
  }

  // Read again, now that nothing else can change it.
  const history = await historyOf(flags);
  const target = await openIn(history, id ?? idBefore(history, history.current));
  const { tables, model } = target.manifest;
  refuseIfFaulty(target, await findFaults(store, keysIn([tables, model])), 'Choose another.');
  maintenance.check();
  await makeCurrent(store, target.manifest);
  const { id: snapshot } = target.manifest;
  print(
    flags.json,
    { region, snapshot, previous: history.current },
    () => `${snapshot} is now the current snapshot of ${region}.`,
  );
}

export async function gc(flags: CommonFlags & Retention & { dryRun?: boolean }): Promise<void> {
  const store = await openStore(addressFrom(flags).store);
  // A mistyped --store must not be swept: with no region in it, everything would be garbage.
  if ((await listRegions(store)).length === 0) await chooseRegion(store);
  await using maintenance = await maintain(store);
  const garbage = await collectGarbage(store, maintenance, { ...flags, region: flags.name }, flags);

  const waitingFor = maintenance.jobs.map(({ workflowId }) => workflowId);
  if (waitingFor.length > 0) {
    log.warn(
      `Objects are left for a later gc, since these are in progress: ${waitingFor.join(', ')}`,
    );
  }
  const { snapshots, files, bytes } = garbage;
  print(flags.json, { ...garbage, dryRun: flags.dryRun ?? false, waitingFor }, () =>
    [
      `${flags.dryRun ? 'Would remove' : 'Removed'} ${snapshots.length} snapshots and ${files} files, ${(bytes / 1e6).toFixed(1)} MB.`,
      ...snapshots.map(({ region, id }) => `  ${region} ${id}`),
    ].join('\n'),
  );
}
