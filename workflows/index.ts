export { run } from './run.js';
export * from './crawling/index.js';
export * from './operations/index.js';
export * from './next-poi/index.js';
export * from './studies/index.js';
export * from './siting/index.js';
