/** The ten nearest among a million vectors, once they are loaded, beside NumPy. */
import { formatTable } from '../cli/output.js';
import { range, sum } from '../core/collections.js';
import { normal, seeded } from '../core/random.js';
import { VectorIndex } from '../core/semantics/nearest.js';
import { Esle } from '../test/support/cli.js';
import { newFile } from '../test/support/files.js';
import { realFile, rounded, secondsOf, TOKYO } from './support/measure.js';
import { python } from './support/peers.js';

const [ROWS, QUERIES, WIDTH, COUNT] = [1_000_000, 100, 64, 10];
const random = seeded('search');

const esle = new Esle();
await esle.json('run', '--osm', realFile(TOKYO), '--until', 'embed');
const real: { vector: number[] }[] = await esle.query('SELECT vector FROM embeddings');
const anyReal = () => real[Math.floor(random() * real.length)].vector;

const sources = {
  // Plain copies of Tokyo's vectors would flatter the index, whose search ends once it has close matches.
  'blends of three Tokyo cells': () => {
    const [cells, shares] = [range(3).map(anyReal), range(3).map(random)];
    return range(WIDTH).map(
      (d) => cells[0][d] * shares[0] + cells[1][d] * shares[1] + cells[2][d] * shares[2],
    );
  },
  'noise, the worst case': () => range(WIDTH).map(() => normal(random)),
};

const rows = [];
for (const [vectors, draw] of Object.entries(sources)) {
  const values = new Float32Array(ROWS * WIDTH);
  for (let row = 0; row < ROWS; row++) values.set(draw(), row * WIDTH);
  const queries = range(QUERIES).map(() => Float32Array.from(draw()));

  let index: VectorIndex;
  const building = await secondsOf(() => (index = new VectorIndex({ values, width: WIDTH })));
  let found: number[][] = [];
  const search = (query: Float32Array) => index.nearest(query, COUNT).map(({ row }) => row);
  const seconds = (await secondsOf(() => (found = queries.map(search)))) / QUERIES;

  const files = [[values], queries].map((parts) =>
    newFile('floats', Buffer.concat(parts.map(({ buffer }) => new Uint8Array(buffer)))),
  );
  const peer = await python('nearest.py', ...files, WIDTH, COUNT);
  const shared = sum(
    found.map((own, i) => own.filter((row) => peer.found[i].includes(row)).length),
  );
  rows.push({
    vectors,
    'build, s': rounded(building),
    'query, ms': rounded(1000 * seconds),
    'NumPy, ms': rounded(1000 * peer.seconds),
    'times faster': rounded(peer.seconds / seconds),
    'same rows': `${shared} of ${QUERIES * COUNT}`,
  });
}
console.log(formatTable(rows));
