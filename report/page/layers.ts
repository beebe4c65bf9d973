/** The ways to colour the cells. The ramp runs from light to dark, so it needs no colour vision. */
import type { Spot } from '../data.js';

export interface Layer {
  name: string;
  /** Undefined leaves the cell clear. */
  colourOf: (spot: Spot) => string | undefined;
  legend: { from: string; to: string; colours: string[] };
}

const RAMP = ['#ffffcc', '#c7e9b4', '#7fcdbb', '#41b6c4', '#1d91c0', '#225ea8', '#0c2c84'];
const CHANGED = '#d55e00';
const CLEAR_SHARE = 0.05;
const LIT_SHARE = 0.05;
const FEWEST_LIT = 20;

function ramp(
  name: string,
  valueOf: (spot: Spot) => number | undefined,
  low: number,
  high: number,
): Layer {
  return {
    name,
    legend: { from: `${name} ${low.toFixed(2)}`, to: high.toFixed(2), colours: RAMP },
    colourOf: (spot) => {
      const value = valueOf(spot);
      if (value === undefined || value < low) return undefined;
      return RAMP[
        Math.min(RAMP.length - 1, Math.floor((RAMP.length * (value - low)) / (high - low || 1)))
      ];
    },
  };
}

/** The layers for which the snapshot has data, the most telling first. */
export function layersOf(spots: readonly Spot[]): Layer[] {
  const measured = (name: string, key: 'score' | 'flow'): Layer[] => {
    const values = spots.flatMap((spot) => spot[key] ?? []).sort((a, b) => a - b);
    // A few outliers must not leave every other cell in the first colour.
    const high = values.at(Math.floor(0.995 * values.length));
    return high === undefined ? [] : [ramp(name, (spot) => spot[key], CLEAR_SHARE * high, high)];
  };
  const embedding: Layer = {
    name: 'Embedding',
    colourOf: ({ colour }) => colour,
    legend: { from: 'Alike places have alike colours', to: '', colours: [] },
  };
  const changes: Layer = {
    name: 'Changes',
    colourOf: ({ change }) => change && CHANGED,
    legend: { from: 'Since the snapshot before', to: '', colours: [CHANGED] },
  };
  return [
    ...measured('Site score', 'score'),
    ...measured('Expected flow', 'flow'),
    embedding,
    ...(spots.some(({ change }) => change) ? [changes] : []),
  ];
}

export function likenessLayer(likeness: Map<Spot, number>): Layer {
  const sorted = [...likeness.values()].sort((a, b) => b - a);
  const lit = Math.min(
    sorted.length - 1,
    Math.max(FEWEST_LIT, Math.floor(LIT_SHARE * sorted.length)),
  );
  return ramp('Likeness', (spot) => likeness.get(spot), sorted[lit], sorted[0]);
}
