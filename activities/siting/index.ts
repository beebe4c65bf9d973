import type { Runners } from '../runners.js';

export const sitingActivities = (run: Runners) => ({
  crawl: {},
  cpu: { scoreSites: run.onThread('siting', (tasks) => tasks.scoreSites) },
  gpu: {},
});
