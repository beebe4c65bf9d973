import type { SnapshotAddress } from '../core/store/snapshot.js';
import { on } from './queues.js';
import type { Stages } from './stages.js';

const SHARES = 4;

export function report(stages: Stages, address: SnapshotAddress): Promise<string> {
  return stages.run('report', async () => {
    const paint = (_: unknown, share: number): Promise<void> =>
      on('cpu', `Paint the basemap, ${share + 1} of ${SHARES}`).paintBasemap({
        ...address,
        share,
        shares: SHARES,
      });
    await Promise.all(Array.from({ length: SHARES }, paint));
    return on('cpu', 'Write the report').writeReport(address);
  });
}
