/** A network's weights as one flat array, and the layout that gives its pieces names and shapes. */
import * as tf from '@tensorflow/tfjs';
import { normal, type Random } from '../random.js';
import { decodeTable, encodeTable, vectorOf } from '../store/arrow.js';
import { makeVector } from 'apache-arrow';

export type Layout = { name: string; shape: number[] }[];
export type Parameters = Record<string, tf.Tensor>;

export interface Weights {
  layout: Layout;
  values: Float32Array;
}

const sizeOf = ({ shape }: Layout[number]): number => tf.util.sizeFromShape(shape);

/** He's initialisation, with zero biases. */
export function initialWeights(layout: Layout, random: Random): Float32Array {
  const values = layout.flatMap((entry) => {
    const fanIn = tf.util.sizeFromShape(entry.shape.slice(0, -1));
    const spread = entry.shape.length > 1 ? Math.sqrt(2 / fanIn) : 0;
    return Array.from({ length: sizeOf(entry) }, () => spread * normal(random));
  });
  return new Float32Array(values);
}

export function unflatten(layout: Layout, flat: tf.Tensor): Parameters {
  const pieces = tf.split(flat, layout.map(sizeOf));
  return Object.fromEntries(
    layout.map(({ name, shape }, i) => [name, tf.reshape(pieces[i], shape)]),
  );
}

export function encodeWeights({ layout, values }: Weights): Uint8Array {
  return encodeTable({ value: makeVector(values) }, { layout: JSON.stringify(layout) });
}

export function decodeWeights(bytes: Uint8Array): Weights {
  const table = decodeTable(bytes);
  return {
    layout: JSON.parse(table.schema.metadata.get('layout') ?? '') as Layout,
    values: vectorOf(table, 'value').toArray() as Float32Array,
  };
}
