import type { Runners } from '../runners.js';

export const studiesActivities = (_: Runners) => ({ crawl: {}, cpu: {}, gpu: {} });
