/** Tokyo from extract to report, and then each read-only command on it, from start to exit. */
import { formatTable } from '../cli/output.js';
import { Snapshot } from '../core/store/snapshot.js';
import { Esle } from '../test/support/cli.js';
import { DOCOMO, median, realFile, rounded, secondsOf, TOKYO } from './support/measure.js';
import { python } from './support/peers.js';

const PAPER_EPOCHS = 20;
const COMMANDS = [
  ['query', 'SELECT count(*) FROM cells'],
  ['export', 'embeddings', 'embeddings.parquet'],
  ['similar', '35.694,139.703'],
  ['sites'],
  ['snapshots'],
  ['diff'],
  ['verify'],
  ['report', '--out', 'report.html'],
  ['status'],
];

const esle = new Esle();
const run = () => esle.json('run', '--osm', realFile(TOKYO), '--ports', realFile(DOCOMO));
const seconds = await secondsOf(run);
const { model } = (await Snapshot.open({ store: esle.store })).manifest;
const projected = (PAPER_EPOCHS * model!.windows) / (await python('train.py', 'resnet18', 16, 10));
console.log(
  `The run takes ${rounded(seconds)} s. At PyTorch's rate the paper's training would take ` +
    `${rounded(projected)} s, ${rounded(projected / seconds)} times as long.\n`,
);

await run();
const rows = [];
for (const command of COMMANDS) {
  const time = () => secondsOf(() => esle.json(...command));
  rows.push({
    command: command[0],
    seconds: rounded(median([await time(), await time(), await time()])),
  });
}
console.log(formatTable(rows));
