import * as Plot from '@observablehq/plot';
import { parseHTML } from 'linkedom';
import { FEATURES } from '../semantics/differences.js';
import type { Finding } from './study.js';

export function svgOf(options: Plot.PlotOptions): string {
  const { document } = parseHTML('<html></html>') as { document: unknown };
  const svg = Plot.plot({
    ...options,
    document,
  }) as unknown as {
    setAttribute: (name: string, value: string) => void;
    outerHTML: string;
  };
  svg.setAttribute('xmlns', 'http://www.w3.org/2000/svg');
  svg.setAttribute('style', 'background: white; color: #222');
  return svg.outerHTML;
}

/** A panel for each metric: its mean by month, in a band of one standard deviation. */
export function plotMonths(findings: readonly Finding[]): string {
  const rows = findings.map(({ method, metric, value, sd = 0 }) => ({
    month: new Date(method),
    metric,
    value,
    low: value - sd,
    high: Math.min(1, value + sd),
  }));
  return svgOf({
    height: 760,
    marginRight: 80,
    x: { label: null },
    y: { grid: true, label: null, ticks: 3 },
    fy: { label: null, domain: [...new Set(rows.map(({ metric }) => metric))] },
    marks: [
      Plot.areaY(rows, { x: 'month', y1: 'low', y2: 'high', fy: 'metric', fill: '#c6dbef' }),
      Plot.lineY(rows, { x: 'month', y: 'value', fy: 'metric', stroke: '#08519c', marker: 'dot' }),
    ],
  });
}

const colourOf = (label: string): string => {
  const index = FEATURES.indexOf(label);
  return `hsl(${(360 * index) / FEATURES.length}, 70%, ${index % 2 ? 32 : 55}%)`;
};

export function plotClusters(points: number[][], labels: string[], title: string): string {
  // Plot's own legend is HTML, which an SVG file cannot hold.
  const legend = [...new Set(labels)].map((label, i) =>
    Plot.text([`● ${label}`], {
      frameAnchor: 'top-right',
      textAnchor: 'start',
      dx: 12,
      dy: 16 * i,
      fill: colourOf(label),
    }),
  );
  return svgOf({
    height: 480,
    margin: 30,
    marginRight: 110,
    inset: 8,
    axis: null,
    marks: [
      Plot.frame({ stroke: '#ccc' }),
      Plot.dot(points, { r: 2.2, fill: labels.map(colourOf), fillOpacity: 0.75 }),
      Plot.text([title], { frameAnchor: 'top-left', dy: -20, fontSize: 13 }),
      ...legend,
    ],
  });
}
