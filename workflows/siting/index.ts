export { shortlist } from './shortlist.js';
