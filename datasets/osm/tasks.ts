/** The heavy steps of reading an extract. Each takes and gives plain data, to run on any thread. */
export { readGeoJson } from './geojson-pass.js';
export { readNodes, readRelations, readWays } from './pbf-passes.js';
export { findOffshore, sealShards } from './seal.js';
