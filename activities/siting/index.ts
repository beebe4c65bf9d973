import type { Runners } from '../runners.js';

export const sitingActivities = (run: Runners) => ({
  crawl: { planShortlist: run.onThread('siting', (tasks) => tasks.planShortlist) },
  cpu: {
    joinTrips: run.onThread('siting', (tasks) => tasks.joinTrips),
    scoreSites: run.onThread('siting', (tasks) => tasks.scoreSites),
    testSiting: run.onThread('siting', (tasks) => tasks.testSiting),
    judgeShortlist: run.onThread('siting', (tasks) => tasks.judgeShortlist),
  },
});
