import { claimForJob, type JobClaim, releaseJob } from '../../core/store/claims.js';
import { openStore } from '../../core/store/store.js';
import { durable, type Runners } from '../runners.js';
import { callWebhook } from './webhook.js';

export interface Claiming {
  store: string;
  claim: JobClaim;
}

export const operationsActivities = (run: Runners) => ({
  crawl: { callWebhook: durable(callWebhook) },
  cpu: {
    claimStore: durable(async ({ store, claim }: Claiming, signal) =>
      claimForJob(await openStore(store), claim, signal),
    ),
    releaseStore: durable(async ({ store, claim }: Claiming) =>
      releaseJob(await openStore(store), claim),
    ),
    checkMap: run.onThread('operations', (tasks) => tasks.checkMap),
    setDamagedAside: run.onThread('operations', (tasks) => tasks.setDamagedAside),
  },
});
