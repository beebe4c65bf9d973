import type { Runners } from '../runners.js';

export const nextPoiActivities = (_: Runners) => ({ crawl: {}, cpu: {}, gpu: {} });
