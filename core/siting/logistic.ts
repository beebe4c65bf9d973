/** L2-regularised logistic regression on standardised features, fitted by Newton's method. */

export type Features = Float32Array;

/** In the features' own units: the standardisation is folded in. */
export interface LinearModel {
  weights: Float64Array;
  intercept: number;
}

const MAX_NEWTON_STEPS = 50;
const TOLERANCE = 1e-5;

export const sigmoid = (logit: number): number => 1 / (1 + Math.exp(-logit));
const softplus = (x: number): number => Math.max(x, 0) + Math.log1p(Math.exp(-Math.abs(x)));

function dot(a: Float64Array, b: Float64Array): number {
  let total = 0;
  for (let i = 0; i < a.length; i++) total += a[i] * b[i];
  return total;
}

function addScaled(target: Float64Array, scale: number, source: Float64Array): void {
  for (let i = 0; i < target.length; i++) target[i] += scale * source[i];
}

export function logitOf({ weights, intercept }: LinearModel, features: Features): number {
  let logit = intercept;
  for (let i = 0; i < weights.length; i++) logit += weights[i] * features[i];
  return logit;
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

/** Minimises the summed log loss plus `penalty`/2 × the squared weights; scikit-learn's C is 1/penalty. */
export function fitLogistic(
  rows: readonly Features[],
  isPositive: readonly boolean[],
  penalty: number,
): LinearModel {
  const { means, spreads } = momentsOf(rows);
  const width = means.length;
  // The last column is the intercept's, and is not penalised.
  const design = rows.map((row) => {
    const standardised = new Float64Array(width + 1).fill(1);
    for (let j = 0; j < width; j++) standardised[j] = (row[j] - means[j]) / spreads[j];
    return standardised;
  });
  const penalised = (w: Float64Array): Float64Array =>
    w.map((value, j) => (j < width ? penalty * value : 0));
  const lossAt = (w: Float64Array): number =>
    design.reduce(
      (loss, x, i) => loss + softplus((isPositive[i] ? -1 : 1) * dot(x, w)),
      dot(w, penalised(w)) / 2,
    );

  let w = new Float64Array(width + 1);
  for (let step = 0; step < MAX_NEWTON_STEPS; step++) {
    const current = w;
    const chances = design.map((x) => sigmoid(dot(x, current)));
    const gradient = penalised(w);
    design.forEach((x, i) => {
      addScaled(gradient, chances[i] - +isPositive[i], x);
    });
    if (Math.sqrt(dot(gradient, gradient)) < TOLERANCE * rows.length) break;

    const descent = solve((v) => {
      const product = penalised(v);
      design.forEach((x, i) => {
        addScaled(product, chances[i] * (1 - chances[i]) * dot(x, v), x);
      });
      return product;
    }, gradient);
    const loss = lossAt(w);
    for (let length = 1; length > 1e-6; length /= 2) {
      w = current.map((value, j) => value - length * descent[j]);
      if (lossAt(w) < loss) break;
    }
  }

  const weights = spreads.map((spread, j) => w[j] / spread);
  return { weights, intercept: w[width] - dot(weights, means) };
}
