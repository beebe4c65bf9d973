/** A source of uniform numbers in [0, 1). */
export type Random = () => number;

/** Murmur3's finaliser: every input bit flips about half of the output bits. */
function scramble(value: number): number {
  value = Math.imul(value ^ (value >>> 16), 0x85ebca6b);
  value = Math.imul(value ^ (value >>> 13), 0xc2b2ae35);
  return (value ^ (value >>> 16)) >>> 0;
}

/** The same seeds give the same sequence on every machine. */
export function seeded(...seeds: (number | string)[]): Random {
  let state = 0;
  for (const character of seeds.join('/')) state = scramble(state + character.charCodeAt(0));
  return () => scramble((state = (state + 0x9e3779b9) | 0)) / 2 ** 32;
}

export function normal(random: Random): number {
  return Math.sqrt(-2 * Math.log(1 - random())) * Math.cos(2 * Math.PI * random());
}

export function shuffled<T>(items: readonly T[], random: Random): T[] {
  const result = [...items];
  for (let i = result.length - 1; i > 0; i--) {
    const j = Math.floor(random() * (i + 1));
    [result[i], result[j]] = [result[j], result[i]];
  }
  return result;
}
