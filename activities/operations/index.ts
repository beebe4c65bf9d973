import type { Runners } from '../runners.js';

export const operationsActivities = (_: Runners) => ({ crawl: {}, cpu: {}, gpu: {} });
