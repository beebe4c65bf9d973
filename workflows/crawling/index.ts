export { fetchBlocks } from './blocks.js';
export { gate } from './gate.js';
