export { evaluateNextPoi } from './evaluate.js';
export { trainNextPoi } from './train.js';
