import type { Runners } from '../runners.js';

export const crawlingActivities = (_: Runners) => ({ crawl: {}, cpu: {}, gpu: {} });
