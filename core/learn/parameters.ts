/** A network's weights as one flat array, and the layout that gives its pieces names and shapes. */
import { makeVector } from 'apache-arrow';
import { sum } from '../collections.js';
import { normal, type Random } from '../random.js';
import { decodeTable, encodeTable, vectorOf } from '../store/arrow.js';

export interface Parameter {
  name: string;
  shape: number[];
  /** The mean and the standard deviation of its values before training; by default 0. */
  start?: number;
  spread?: number;
}

export type Layout = Parameter[];

export interface Weights {
  layout: Layout;
  values: Float32Array;
}

export const sizeOf = ({ shape }: Parameter): number => shape.reduce((a, b) => a * b, 1);

/** A running mean or variance, which is observed and not learnt. */
export const isStatistic = ({ name }: Parameter): boolean => name.includes('.running_');

export function emptyWeights(layout: Layout): Weights {
  return { layout, values: new Float32Array(sum(layout.map(sizeOf))) };
}

/** Each parameter's stretch of the values, by name. Writing to one changes the weights. */
export function viewsOf({ layout, values }: Weights): Map<string, Float32Array> {
  let end = 0;
  return new Map(layout.map((each) => [each.name, values.subarray(end, (end += sizeOf(each)))]));
}

/** Random weights, but for those that `given` has. */
export function initialWeights(layout: Layout, random: Random, given?: Weights): Float32Array {
  const weights = emptyWeights(layout);
  const known = given && viewsOf(given);
  [...viewsOf(weights).values()].forEach((view, index) => {
    const { name, start = 0, spread = 0 } = layout[index];
    const values = known?.get(name);
    if (values) view.set(values);
    else for (let i = 0; i < view.length; i++) view[i] = start + spread * normal(random);
  });
  return weights.values;
}

export function encodeWeights({ layout, values }: Weights): Uint8Array {
  const shapes = JSON.stringify(layout, ['name', 'shape']);
  return encodeTable({ value: makeVector(values) }, { layout: shapes });
}

export function decodeWeights(bytes: Uint8Array): Weights {
  const table = decodeTable(bytes);
  return {
    layout: JSON.parse(table.schema.metadata.get('layout') ?? '') as Layout,
    values: vectorOf(table, 'value').toArray() as Float32Array,
  };
}
