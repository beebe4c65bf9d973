/** A region's next-POI records, which have fixed names. */
import type { Metric } from '../metrics.js';
import { readRecord, writeRecord } from '../store/objects.js';
import type { Store } from '../store/store.js';
import type { EvaluationSettings } from './settings.js';

export interface KeptEvaluation {
  createdAt: string;
  settings: EvaluationSettings;
  metrics: Metric[];
}

export const recordKey = (region: string, record: string): string =>
  `regions/${region}/next-poi/${record}.json`;

export function writeEvaluation(store: Store, evaluation: KeptEvaluation): Promise<void> {
  const { name, protocol } = evaluation.settings;
  return writeRecord(store, recordKey(name, `evaluation-${protocol}`), evaluation);
}

/** The region's latest evaluation under each protocol that it has had one for. */
export async function readEvaluations(store: Store, region: string): Promise<KeptEvaluation[]> {
  const records = await Promise.all(
    ['trajectory', 'paper'].map((protocol) =>
      readRecord<KeptEvaluation>(store, recordKey(region, `evaluation-${protocol}`)),
    ),
  );
  return records.filter((record) => record !== undefined);
}
