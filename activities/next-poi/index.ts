import type { Runners } from '../runners.js';

export const nextPoiActivities = (run: Runners) => ({
  crawl: { storeCheckins: run.onThread('nextPoi', (tasks) => tasks.storeCheckins) },
  cpu: {
    embedPois: run.onThread('nextPoi', (tasks) => tasks.embedPois),
    planTrials: run.onThread('nextPoi', (tasks) => tasks.planTrials),
    tryBaseline: run.onThread('nextPoi', (tasks) => tasks.tryBaseline),
    tryRanker: run.onThread('nextPoi', (tasks) => tasks.tryRanker),
    keepEvaluation: run.onThread('nextPoi', (tasks) => tasks.keepEvaluation),
    publishRankers: run.onThread('nextPoi', (tasks) => tasks.publishRankers),
  },
  gpu: { fitRanker: run.inTrainer((tasks) => tasks.fitRanker) },
});
