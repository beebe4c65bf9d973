import type { Runners } from '../runners.js';

export const studiesActivities = (run: Runners) => ({
  crawl: { importWeights: run.onThread('studies', (tasks) => tasks.importWeights) },
  cpu: {
    designStudy: run.onThread('studies', (tasks) => tasks.designStudy),
    concludeStudy: run.onThread('studies', (tasks) => tasks.concludeStudy),
  },
});
