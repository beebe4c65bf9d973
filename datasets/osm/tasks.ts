/** The heavy steps of reading a map. Each takes and gives plain data, to run on any thread. */
export { harvestReplies } from '../overpass/harvest.js';
export { storeReply } from '../overpass/reply.js';
export { readGeoJson } from './geojson-pass.js';
export { readNodes, readRelations, readWays } from './pbf-passes.js';
export { findOffshore, sealShards } from './seal.js';
