/** Gradient-boosted trees over binned features, each tree grown on a random share of the data. */
import { range } from '../collections.js';
import { mean } from '../metrics.js';
import { type Random, seeded } from '../random.js';
import { binColumns, type Binned, BINS } from './bins.js';
import { type Features, LOSSES } from './linear.js';

/** A complete binary tree in heap order: node i has the children 2i + 1 and 2i + 2. */
interface Tree {
  columns: number[];
  /** A row goes right when its value is above the threshold. */
  thresholds: number[];
  leaves: number[];
}

export interface Forest {
  base: number;
  trees: Tree[];
}

export interface Boosting {
  loss: 'logistic' | 'squared';
  trees: number;
  depth: number;
  rate: number;
  rowShare: number;
  columnShare: number;
  /** L2 on the leaves' values. */
  penalty: number;
}

const MIN_LEAF_ROWS = 5;
const SETTLED_BELOW = 0.15;

/** The rows that a tree learns from, with the loss's first two derivatives at each. */
interface Sample {
  rows: Int32Array;
  slopes: Float64Array;
  curvatures: Float64Array;
}

interface Split {
  gain: number;
  column: number;
  bin: number;
}

/** For each node and bin: the sum of slopes, the sum of curvatures, and the number of rows. */
function tally(
  histogram: Float64Array,
  { rows, slopes, curvatures }: Sample,
  starts: Int32Array,
  bins: Uint8Array,
): void {
  histogram.fill(0);
  for (let i = 0; i < rows.length; i++) {
    const at = starts[i] + 3 * bins[rows[i]];
    histogram[at] += slopes[i];
    histogram[at + 1] += curvatures[i];
    histogram[at + 2]++;
  }
}

/** Replaces each node's best split where this column has a better one. */
function improve(
  best: Split[],
  histogram: Float64Array,
  column: number,
  edges: number,
  penalty: number,
): void {
  for (let node = 0; node < best.length; node++) {
    const first = 3 * node * BINS;
    const last = first + 3 * edges;
    for (let at = first + 3; at < last + 3; at++) histogram[at] += histogram[at - 3];
    const whole = histogram[last] ** 2 / (histogram[last + 1] + penalty);
    for (let at = first; at < last; at += 3) {
      const rows = histogram[at + 2];
      if (rows < MIN_LEAF_ROWS || histogram[last + 2] - rows < MIN_LEAF_ROWS) continue;
      const left = histogram[at];
      const right = histogram[last] - left;
      const gain =
        (left * left) / (histogram[at + 1] + penalty) +
        (right * right) / (histogram[last + 1] - histogram[at + 1] + penalty) -
        whole;
      if (gain > best[node].gain) best[node] = { gain, column, bin: (at - first) / 3 };
    }
  }
}

/** Grows a tree level by level, and says which leaf every row lands in. */
function growTree(
  binned: Binned[],
  sample: Sample,
  settings: Boosting,
  random: Random,
): [Tree, Uint8Array] {
  const { rows, slopes, curvatures } = sample;
  const { depth, penalty, rate } = settings;
  const tree: Tree = { columns: [], thresholds: [], leaves: [] };
  const nodes = new Uint8Array(binned[0].bins.length);
  const starts = new Int32Array(rows.length);

  for (let width = 1; width < 2 ** depth; width *= 2) {
    const best = range(width).map((): Split => ({ gain: 1e-9, column: 0, bin: BINS }));
    const histogram = new Float64Array(3 * width * BINS);
    for (let i = 0; i < rows.length; i++) starts[i] = 3 * BINS * nodes[rows[i]];
    for (let column = 0; column < binned.length; column++) {
      if (random() > settings.columnShare) continue;
      tally(histogram, sample, starts, binned[column].bins);
      improve(best, histogram, column, binned[column].edges.length, penalty);
    }

    for (const { column, bin } of best) {
      tree.columns.push(column);
      tree.thresholds.push(binned[column].edges.at(bin) ?? Number.MAX_VALUE);
    }
    for (let row = 0; row < nodes.length; row++) {
      const { column, bin } = best[nodes[row]];
      nodes[row] = 2 * nodes[row] + +(binned[column].bins[row] > bin);
    }
  }

  const totals = range(2 ** depth).map(() => ({ slope: 0, curvature: penalty }));
  for (let i = 0; i < rows.length; i++) {
    totals[nodes[rows[i]]].slope += slopes[i];
    totals[nodes[rows[i]]].curvature += curvatures[i];
  }
  tree.leaves = totals.map(({ slope, curvature }) => (-rate * slope) / curvature);
  return [tree, nodes];
}

/** Rows that the forest already has right are drawn less often, and weigh more when they are. */
function drawSample(
  outputs: Float64Array,
  targets: readonly number[],
  { loss, rowShare }: Boosting,
  random: Random,
): Sample {
  const rows = new Int32Array(outputs.length);
  const slopes = new Float64Array(outputs.length);
  const curvatures = new Float64Array(outputs.length);
  const { link, curvature } = LOSSES[loss];
  let size = 0;
  for (let row = 0; row < outputs.length; row++) {
    const predicted = link(outputs[row]);
    const slope = predicted - targets[row];
    const interest = Math.min(1, Math.max(Math.abs(slope), curvature(predicted)) / SETTLED_BELOW);
    if (random() >= rowShare * interest) continue;
    rows[size] = row;
    slopes[size] = slope / interest;
    curvatures[size++] = curvature(predicted) / interest;
  }
  return { rows: rows.subarray(0, size), slopes, curvatures };
}

export function fitForest(
  rows: readonly Features[],
  targets: readonly number[],
  settings: Boosting,
): Forest {
  const average = mean(targets);
  const base =
    settings.loss === 'logistic' ? Math.log((average + 1e-6) / (1 - average + 1e-6)) : average;
  const binned = binColumns(rows);
  const outputs = new Float64Array(rows.length).fill(base);
  const random = seeded('boosting');

  const trees = range(settings.trees).map(() => {
    const sample = drawSample(outputs, targets, settings, random);
    const [tree, leaves] = growTree(binned, sample, settings, random);
    for (let row = 0; row < rows.length; row++) outputs[row] += tree.leaves[leaves[row]];
    return tree;
  });
  return { base, trees };
}

/** The predicted value or, under the logistic loss, its logit. */
export function forestOutput({ base, trees }: Forest, features: Features): number {
  let output = base;
  for (const { columns, thresholds, leaves } of trees) {
    let node = 0;
    while (node < columns.length)
      node = 2 * node + (features[columns[node]] > thresholds[node] ? 2 : 1);
    output += leaves[node - columns.length];
  }
  return output;
}
