import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { seeded } from '../../core/random.js';

/** What test/reference/make.py wrote. */
export const reference = (name: string) =>
  JSON.parse(readFileSync(new URL(`../reference/${name}.json`, import.meta.url), 'utf8'));

export function uniform(seed: string, length: number) {
  const random = seeded(seed);
  return new Float64Array(length).map(() => random());
}

export function assertClose(
  actual: number | ArrayLike<number>,
  expected: number | number[],
  tolerance = 1e-6,
) {
  const found = typeof actual === 'number' ? [actual] : Array.from(actual);
  const wanted = [expected].flat();
  assert.equal(found.length, wanted.length);
  assert.ok(
    found.every(
      (value, i) => Math.abs(value - wanted[i]) <= tolerance * Math.max(1, Math.abs(wanted[i])),
    ),
    `${found} should be ${wanted}`,
  );
}
