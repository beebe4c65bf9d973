import { CLASSES } from './classes.js';

/** A label is set when its class's count lies between `least` and `most`. */
export interface Label {
  name: string;
  classIndex: number;
  least: number;
  most: number;
}

/** The counts that the paper calls "some" (section II-B). Other classes are present or absent. */
const SOME: Partial<Record<string, [number, number]>> = { building: [3, 60], road: [15, 30] };

export const LABELS: readonly Label[] = CLASSES.flatMap(({ name }, classIndex) => {
  const some = SOME[name];
  if (!some) return [{ name, classIndex, least: 1, most: Infinity }];
  return [
    { name: `${name}_less`, classIndex, least: 0, most: some[0] - 1 },
    { name: `${name}_some`, classIndex, least: some[0], most: some[1] },
    { name: `${name}_more`, classIndex, least: some[1] + 1, most: Infinity },
  ];
});

export function hasLabel({ classIndex, least, most }: Label, counts: ArrayLike<number>): boolean {
  return counts[classIndex] >= least && counts[classIndex] <= most;
}
