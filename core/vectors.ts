export function dot(a: ArrayLike<number>, b: ArrayLike<number>): number {
  // Two sums, because each addition must wait for the one before.
  let even = a.length % 2 ? a[a.length - 1] * b[a.length - 1] : 0;
  let odd = 0;
  for (let i = 1; i < a.length; i += 2) {
    even += a[i - 1] * b[i - 1];
    odd += a[i] * b[i];
  }
  return even + odd;
}

export const lengthOf = (vector: ArrayLike<number>): number => Math.sqrt(dot(vector, vector));

export const cosine = (a: ArrayLike<number>, b: ArrayLike<number>): number =>
  dot(a, b) / (lengthOf(a) * lengthOf(b));
