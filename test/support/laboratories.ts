import { type ChildProcess, fork } from 'node:child_process';
import { once } from 'node:events';
import pLimit from 'p-limit';
import { remote } from '../../core/remote.js';
import { environmentFor } from '../../infra/devices.js';
import type { Experiments } from './laboratory.js';
import { softwareGpu } from './lavapipe.js';

/** The experiments of laboratory.ts, in a process that lasts as long as the enclosing suite. */
export function laboratoryOn(device: 'cpu' | 'webgpu') {
  let child: ChildProcess;
  before(async () => {
    child = fork(new URL('laboratory.ts', import.meta.url), [device], {
      env: { ...(await environmentFor(device)), ...(device === 'webgpu' && (await softwareGpu())) },
      execArgv: ['--import', 'tsx'],
    });
  });
  after(() => child.kill());
  const turn = pLimit(1);
  return remote<Experiments>((call) =>
    turn(async () => {
      child.send(call);
      return (await once(child, 'message'))[0];
    }),
  );
}
