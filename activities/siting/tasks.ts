export { joinTrips, scoreSites, testSiting } from './learn.js';
export { judgeShortlist, planShortlist } from './shortlist.js';
