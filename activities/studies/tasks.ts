export { importWeights } from './weights.js';
