import { groupBy } from '../collections.js';
import type { Results } from './record.js';

function figure(value: number, metric: string): string {
  if (metric === 'lat' || metric === 'lon') return value.toFixed(5);
  return value.toFixed(metric.endsWith('seconds') || value >= 100 ? 1 : 3);
}

/** A table for each protocol, with a row for each method and the paper's figures in brackets. */
export function tablesOf({ metrics }: Results): Record<string, string>[][] {
  return [...groupBy(metrics, ({ protocol }) => protocol)].map(([protocol, findings]) => {
    const fractional = new Set(
      findings.filter(({ value }) => value % 1).map(({ metric }) => metric),
    );
    return [...groupBy(findings, ({ method }) => method)].map(([method, own]) => {
      const cells = own.map(({ metric, value, paper }): [string, string] => {
        const show = (x: number): string =>
          fractional.has(metric) || x % 1 ? figure(x, metric) : String(x);
        return [metric, show(value) + (paper === undefined ? '' : ` (${show(paper)})`)];
      });
      return { [protocol]: method, ...Object.fromEntries(cells) };
    });
  });
}
