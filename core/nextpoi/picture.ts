import * as Plot from '@observablehq/plot';
import { svgOf } from '../studies/plots.js';
import type { Summary } from './summary.js';

/** The paper's Figure 1(a) as SVG, with the shares in per cent. */
export function drawTransitions({ transitions }: Summary): string {
  const domain = [...new Set(transitions.map(({ from }) => from))];
  const highest = Math.max(...transitions.map(({ share }) => share));
  return svgOf({
    width: 770,
    height: 680,
    marginLeft: 260,
    marginBottom: 160,
    x: { domain, label: 'to', tickRotate: -45 },
    y: { domain, label: 'from' },
    color: { scheme: 'blues', type: 'sqrt' },
    marks: [
      Plot.cell(transitions, { x: 'to', y: 'from', fill: 'share' }),
      Plot.text(transitions, {
        x: 'to',
        y: 'from',
        text: transitions.map(({ share }) => Math.round(100 * share)),
        fill: transitions.map(({ share }) => (share > highest / 2 ? 'white' : 'black')),
      }),
    ],
  });
}
