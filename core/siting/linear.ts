/** L2-regularised logistic and least-squares regression on standardised features, fitted by Newton's method. */
import { sum } from '../collections.js';
import { dot } from '../vectors.js';

export type Features = Float32Array;

/** In the features' own units: the standardisation is folded in. */
export interface LinearModel {
  weights: number[];
  intercept: number;
}

const MAX_NEWTON_STEPS = 50;
const CURVATURE_ROWS = 1200;
const TOLERANCE = 2e-4;

export const sigmoid = (logit: number): number => 1 / (1 + Math.exp(-logit));
const softplus = (x: number): number => Math.max(x, 0) + Math.log1p(Math.exp(-Math.abs(x)));

function addScaled(target: Float64Array, scale: number, source: Float64Array): void {
  for (let i = 0; i < target.length; i++) target[i] += scale * source[i];
}

/** The predicted value or, under the logistic loss, its logit. */
export function linearOutput({ weights, intercept }: LinearModel, features: Features): number {
  let output = intercept;
  for (let i = 0; i < weights.length; i++) output += weights[i] * features[i];
  return output;
}

export function momentsOf(rows: readonly Features[]): {
  means: Float64Array;
  spreads: Float64Array;
} {
  const means = new Float64Array(rows[0].length);
  const squares = new Float64Array(means.length);
  for (const row of rows) for (let j = 0; j < means.length; j++) means[j] += row[j] / rows.length;
  for (const row of rows)
    for (let j = 0; j < means.length; j++) squares[j] += (row[j] - means[j]) ** 2;
  // A column that only rounding varies is constant, and must not be blown up.
  return {
    means,
    spreads: squares
      .map((total) => Math.sqrt(total / rows.length))
      .map((sd) => (sd > 1e-6 ? sd : 1)),
  };
}

/** Solves A·x = b by conjugate gradients, only as exactly as a Newton step needs. */
function solve(times: (v: Float64Array) => Float64Array, b: Float64Array): Float64Array {
  const x = new Float64Array(b.length);
  const residual = b.slice();
  let direction = b.slice();
  let squared = dot(b, b);
  const goal = 0.01 * squared;
  for (let step = 0; step < b.length && squared > goal; step++) {
    const curved = times(direction);
    const length = squared / dot(direction, curved);
    addScaled(x, length, direction);
    addScaled(residual, -length, curved);
    const before = squared;
    squared = dot(residual, residual);
    direction = direction.map((value, i) => residual[i] + (squared / before) * value);
  }
  return x;
}

export interface Regression {
  loss: 'logistic' | 'squared';
  /** The summed loss gains half of this times the squared weights; scikit-learn's C is its inverse. */
  penalty: number;
}

interface Loss {
  link: (output: number) => number;
  curvature: (predicted: number) => number;
  value: (output: number, target: number) => number;
}

/** Evenly spaced draws by weight, each standing for the weight since the draw before. */
function thinned(weights: readonly number[], count: number): [row: number, weight: number][] {
  const spacing = weights.length > count ? sum(weights) / count : 0;
  const drawn: [number, number][] = [];
  let gathered = 0;
  weights.forEach((weight, row) => {
    if ((gathered += weight) < spacing) return;
    drawn.push([row, gathered]);
    gathered = 0;
  });
  return drawn;
}

export const LOSSES: Record<Regression['loss'], Loss> = {
  logistic: {
    link: sigmoid,
    curvature: (chance: number): number => chance * (1 - chance),
    value: (logit: number, target: number): number => softplus(logit) - target * logit,
  },
  squared: {
    link: (output: number): number => output,
    curvature: (): number => 1,
    value: (output: number, target: number): number => (output - target) ** 2 / 2,
  },
};

export function fitLinear(
  rows: readonly Features[],
  targets: readonly number[],
  { loss, penalty }: Regression,
): LinearModel {
  const { link, curvature, value } = LOSSES[loss];
  const { means, spreads } = momentsOf(rows);
  const width = means.length;
  // The last column is the intercept's, and is not penalised.
  const flat = new Float64Array(rows.length * (width + 1)).fill(1);
  const design = rows.map((row, i) => {
    const standardised = flat.subarray(i * (width + 1), (i + 1) * (width + 1));
    for (let j = 0; j < width; j++) standardised[j] = (row[j] - means[j]) / spreads[j];
    return standardised;
  });
  const penalised = (w: Float64Array): Float64Array =>
    w.map((weight, j) => (j < width ? penalty * weight : 0));
  const at = (w: Float64Array): { w: Float64Array; outputs: number[]; total: number } => {
    const outputs = design.map((x) => dot(x, w));
    return {
      w,
      outputs,
      total: outputs.reduce(
        (total, output, i) => total + value(output, targets[i]),
        dot(w, penalised(w)) / 2,
      ),
    };
  };

  let current = at(new Float64Array(width + 1));
  for (let step = 0; step < MAX_NEWTON_STEPS; step++) {
    const { w, outputs, total } = current;
    const predicted = outputs.map(link);
    const gradient = penalised(w);
    design.forEach((x, i) => addScaled(gradient, predicted[i] - targets[i], x));
    if (Math.sqrt(dot(gradient, gradient)) < TOLERANCE * rows.length) break;

    // The curvature only steers a step, so a sample of the rows will do for it.
    const sample = thinned(predicted.map(curvature), CURVATURE_ROWS);
    const descent = solve((v) => {
      const product = penalised(v);
      for (const [i, weight] of sample) addScaled(product, weight * dot(design[i], v), design[i]);
      return product;
    }, gradient);
    for (let length = 1; current.total >= total && length > 1e-6; length /= 2) {
      current = at(w.map((weight, j) => weight - length * descent[j]));
    }
  }

  const weights = spreads.map((spread, j) => current.w[j] / spread);
  return { weights: [...weights], intercept: current.w[width] - dot(weights, means) };
}
