export { concludeStudy } from './conclude.js';
export { designStudy } from './design.js';
export { importWeights } from './weights.js';
