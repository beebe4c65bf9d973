import type { Runners } from '../runners.js';

export const studiesActivities = (run: Runners) => ({
  crawl: { importWeights: run.onThread('studies', (tasks) => tasks.importWeights) },
  cpu: {},
  gpu: {},
});
