import type { Metric } from '../../core/metrics.js';
import type { Vitals } from '../../core/store/manifest.js';

/** Pooled over all labels: the macro average jumps whenever a rare label enters or leaves it. */
export function qualityOf(metrics: readonly Metric[]): number | undefined {
  return metrics.find(({ method, metric }) => method === 'esle' && metric === 'micro_f1')?.value;
}

/** How far quality is below the model's first, so that many small steps add up. */
export function driftOf(before: Vitals | undefined, metrics: readonly Metric[]): number {
  const [first, now] = [before?.firstQuality, qualityOf(metrics)];
  return first === undefined || now === undefined ? 0 : first - now;
}
