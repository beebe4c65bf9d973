export { scheduled } from './scheduled.js';
