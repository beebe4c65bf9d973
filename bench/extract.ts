/**
 * An extract to shards, and on to counts and rasters, beside `osmium export`. Medians of three.
 *
 *   tsx bench/extract.ts [map.osm.pbf…]
 */
import path from 'node:path';
import { formatTable } from '../cli/output.js';
import { range } from '../core/collections.js';
import { Snapshot } from '../core/store/snapshot.js';
import { Esle } from '../test/support/cli.js';
import { newDirectory } from '../test/support/files.js';
import { median, realFile, rounded, secondsOf, TOKYO } from './support/measure.js';
import { installOsmium } from './support/peers.js';

const USUAL = [TOKYO, 'osm/boston-2021-rebuilt.osm.pbf', 'osm/vancouver-2015.osm.pbf'];
const files = process.argv.length > 2 ? process.argv.slice(2) : USUAL.map(realFile);
const osmium = await installOsmium();

async function time(file: string) {
  const output = path.join(newDirectory(), 'features.pg');
  const peer = await secondsOf(() => osmium('export', '-f', 'pg', '-o', output, file));
  const esle = new Esle();
  const command = await secondsOf(() =>
    esle.json('run', '--osm', path.resolve(file), '--until', 'render'),
  );
  const { crawl, plan, render } = (await Snapshot.open({ store: esle.store })).manifest
    .stageSeconds;
  return [peer, crawl, crawl + plan + render, command];
}

const rows = [];
for (const file of files) {
  const runs = [await time(file), await time(file), await time(file)];
  const [peer, ...ours] = range(4).map((i) => median(runs.map((run) => run[i])));
  const [shards, rasters, command] = ours.map(
    (seconds) => `${rounded(seconds)} s, ${(seconds / peer).toFixed(2)} ×`,
  );
  rows.push({
    extract: path.basename(file),
    osmium: `${rounded(peer)} s`,
    'to shards': shards,
    'to rasters': rasters,
    'the whole command': command,
  });
}
console.log(formatTable(rows));
