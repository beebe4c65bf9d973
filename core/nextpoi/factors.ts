/** The two ways to score a move from latent vectors: inner products, and distances. */
import type { Random } from '../random.js';
import type { Tuning } from './method.js';
import type { Context, Model } from './sgd.js';

const INITIAL_SPREAD = 0.2;

export interface Shape extends Tuning {
  users: number;
  items: number;
}

/** Four tables in one array: the paper's UJ, JU, IJ and JI. Offsets are in values. */
class Factors {
  readonly values: Float32Array;

  constructor(
    readonly shape: Shape,
    start: Random | Float32Array,
  ) {
    const length = (shape.users + 3 * shape.items) * shape.dimensions;
    this.values =
      start instanceof Float32Array
        ? start
        : new Float32Array(length).map(() => INITIAL_SPREAD * (start() - 0.5));
  }

  protected uj(user: number): number {
    return (3 * this.shape.items + user) * this.shape.dimensions;
  }

  protected ju(next: number): number {
    return 3 * next * this.shape.dimensions;
  }

  protected ji(next: number): number {
    return (3 * next + 1) * this.shape.dimensions;
  }

  protected ij(current: number): number {
    return (3 * current + 2) * this.shape.dimensions;
  }
}

/** Stands for a user or an item that is not known: its term of the score is left out. */
export const NONE = -1;

/** x(u, i, j) = UJ[u]·JU[j] + IJ[i]·JI[j], the model of LBPR and FPMC; without i, that of MF. */
export class Tensor extends Factors implements Model {
  score({ user, item }: Context, next: number): number {
    const taste = user === NONE ? 0 : this.dot(this.uj(user), this.ju(next));
    return item === NONE ? taste : taste + this.dot(this.ij(item), this.ji(next));
  }

  climb({ user, item }: Context, next: number, slope: number, rate: number): void {
    this.align(this.uj(user), this.ju(next), slope * rate, rate);
    if (item !== NONE) this.align(this.ij(item), this.ji(next), slope * rate, rate);
  }

  /** Two sums, so that one addition need not wait for the other. */
  private dot(a: number, b: number): number {
    const { values } = this;
    const last = a + this.shape.dimensions - 1;
    let even = 0;
    let odd = 0;
    for (; a < last; a += 2, b += 2) {
      even += values[a] * values[b];
      odd += values[a + 1] * values[b + 1];
    }
    return even + odd + (a === last ? values[a] * values[b] : 0);
  }

  private align(a: number, b: number, step: number, rate: number): void {
    const { values } = this;
    const kept = 1 - rate * this.shape.penalty;
    for (const end = a + this.shape.dimensions; a < end; a++, b++) {
      const first = values[a];
      values[a] = kept * first + step * values[b];
      values[b] = kept * values[b] + step * first;
    }
  }
}

/** PRME's β, the share of the user's taste in the distance. */
const TASTE_SHARE = 0.2;

/**
 * PRME: −(β‖P[u] − P[j]‖² + (1 − β)‖S[i] − S[j]‖²) × stretch(i, j), or without i, −‖P[u] − P[j]‖².
 * P is UJ and JU. The current and the next item share one space, JI.
 */
export class MetricEmbedding extends Factors implements Model {
  constructor(
    shape: Shape,
    start: Random | Float32Array,
    private readonly stretch: (item: number, next: number) => number,
  ) {
    super(shape, start);
  }

  score({ user, item }: Context, next: number): number {
    const taste = this.squaredDistance(this.uj(user), this.ju(next));
    if (item === NONE) return -taste;
    const sequence = this.squaredDistance(this.ji(item), this.ji(next));
    return -this.stretch(item, next) * (TASTE_SHARE * taste + (1 - TASTE_SHARE) * sequence);
  }

  climb({ user, item }: Context, next: number, slope: number, rate: number): void {
    const step = 2 * slope * rate * (item === NONE ? 1 : this.stretch(item, next));
    this.attract(this.uj(user), this.ju(next), item === NONE ? step : TASTE_SHARE * step, rate);
    if (item !== NONE) this.attract(this.ji(item), this.ji(next), (1 - TASTE_SHARE) * step, rate);
  }

  private squaredDistance(a: number, b: number): number {
    const { values } = this;
    let total = 0;
    for (const end = a + this.shape.dimensions; a < end; a++, b++) {
      const gap = values[a] - values[b];
      total += gap * gap;
    }
    return total;
  }

  private attract(a: number, b: number, step: number, rate: number): void {
    const { values } = this;
    const kept = 1 - rate * this.shape.penalty;
    for (const end = a + this.shape.dimensions; a < end; a++, b++) {
      const pull = step * (values[b] - values[a]);
      values[a] = kept * values[a] + pull;
      values[b] = kept * values[b] - pull;
    }
  }
}
