export function range(length: number): number[] {
  return Array.from({ length }, (_, index) => index);
}

export function sum(values: Iterable<number>): number {
  let total = 0;
  for (const value of values) total += value;
  return total;
}

export function chunked<T>(items: readonly T[], size: number): T[][] {
  return range(Math.ceil(items.length / size)).map((i) => items.slice(i * size, (i + 1) * size));
}

export function getOrAdd<K, V>(
  map: { get(key: K): V | undefined; set(key: K, value: V): unknown },
  key: K,
  make: () => V,
): V {
  let value = map.get(key);
  if (value === undefined) map.set(key, (value = make()));
  return value;
}

export function groupBy<T, K>(items: Iterable<T>, keyOf: (item: T) => K): Map<K, T[]> {
  const groups = new Map<K, T[]>();
  for (const item of items) getOrAdd(groups, keyOf(item), () => []).push(item);
  return groups;
}

/** The last of `count` ascending keys, `stride` apart, that is at most `key`; or -1. */
export function floorIndex(
  keys: ArrayLike<number>,
  stride: number,
  count: number,
  key: number,
): number {
  let low = -1;
  for (let high = count - 1; low < high;) {
    const middle = (low + high + 1) >> 1;
    if (keys[middle * stride] <= key) low = middle;
    else high = middle - 1;
  }
  return low;
}

/** Cuts the items into stretches, each of which ends once it weighs `limit`. */
export function chunkedByWeight<T>(
  items: readonly T[],
  weightOf: (item: T) => number,
  limit: number,
): T[][] {
  const chunks: T[][] = [];
  let weight = Infinity;
  for (const item of items) {
    if (weight >= limit) {
      chunks.push([]);
      weight = 0;
    }
    chunks[chunks.length - 1].push(item);
    weight += weightOf(item);
  }
  return chunks;
}
