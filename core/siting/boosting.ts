/** Gradient-boosted trees over binned features, each tree grown on a random share of the data. */
import { range } from '../collections.js';
import { mean } from '../metrics.js';
import { type Random, seeded } from '../random.js';
import { type Features, sigmoid } from './linear.js';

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

const BINS = 32;
const MIN_LEAF_ROWS = 5;

interface Binned {
  edges: number[];
  bins: Uint8Array;
}

function binColumn(rows: readonly Features[], column: number): Binned {
  const stride = Math.ceil(rows.length / (16 * BINS));
  const sample = new Float32Array(Math.ceil(rows.length / stride))
    .map((_, i) => rows[i * stride][column])
    .sort();
  const edges = [
    ...new Set(range(BINS - 1).map((i) => sample[Math.floor(((i + 1) * sample.length) / BINS)])),
  ];
  const bins = new Uint8Array(rows.length);
  for (let row = 0; row < rows.length; row++) {
    const value = rows[row][column];
    let bin = 0;
    for (let step = BINS / 2; step >= 1; step /= 2) {
      if (bin + step <= edges.length && value > edges[bin + step - 1]) bin += step;
    }
    bins[row] = bin;
  }
  return { edges, bins };
}

/** The rows that a tree learns from, with the loss's first two derivatives at each. */
interface Sample {
  rows: number[];
  slopes: number[];
  curvatures: number[];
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

  for (let width = 1; width < 2 ** depth; width *= 2) {
    const best = range(width).map(() => ({ gain: 1e-9, column: 0, bin: BINS }));
    const histogram = new Float64Array(3 * width * BINS);
    binned.forEach(({ bins, edges }, column) => {
      if (random() > settings.columnShare) return;
      histogram.fill(0);
      for (let i = 0; i < rows.length; i++) {
        const at = 3 * (nodes[rows[i]] * BINS + bins[rows[i]]);
        histogram[at] += slopes[i];
        histogram[at + 1] += curvatures[i];
        histogram[at + 2]++;
      }
      for (let node = 0; node < width; node++) {
        const first = 3 * node * BINS;
        const last = first + 3 * edges.length;
        for (let at = first + 3; at < last + 3; at++) histogram[at] += histogram[at - 3];
        const whole = histogram[last] ** 2 / (histogram[last + 1] + penalty);
        for (let at = first; at < last; at += 3) {
          if (Math.min(histogram[at + 2], histogram[last + 2] - histogram[at + 2]) < MIN_LEAF_ROWS)
            continue;
          const left = histogram[at] ** 2 / (histogram[at + 1] + penalty);
          const right =
            (histogram[last] - histogram[at]) ** 2 /
            (histogram[last + 1] - histogram[at + 1] + penalty);
          const gain = left + right - whole;
          if (gain > best[node].gain) best[node] = { gain, column, bin: (at - first) / 3 };
        }
      }
    });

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
  rows.forEach((row, i) => {
    totals[nodes[row]].slope += slopes[i];
    totals[nodes[row]].curvature += curvatures[i];
  });
  tree.leaves = totals.map(({ slope, curvature }) => (-rate * slope) / curvature);
  return [tree, nodes];
}

export function fitForest(
  rows: readonly Features[],
  targets: readonly number[],
  settings: Boosting,
): Forest {
  const isLogistic = settings.loss === 'logistic';
  const average = mean(targets);
  const base = isLogistic ? Math.log((average + 1e-6) / (1 - average + 1e-6)) : average;
  const binned = range(rows[0].length).map((column) => binColumn(rows, column));
  const outputs = new Float64Array(rows.length).fill(base);
  const random = seeded('boosting');

  const trees = range(settings.trees).map(() => {
    const sample: Sample = { rows: [], slopes: [], curvatures: [] };
    for (let row = 0; row < rows.length; row++) {
      if (random() > settings.rowShare) continue;
      const predicted = isLogistic ? sigmoid(outputs[row]) : outputs[row];
      sample.rows.push(row);
      sample.slopes.push(predicted - targets[row]);
      sample.curvatures.push(isLogistic ? predicted * (1 - predicted) : 1);
    }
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
