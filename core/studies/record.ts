/** What a study leaves in the store. It is a root for `esle gc`, so all that it names is kept. */
import type { Model } from '../learn/model.js';
import type { Piece } from '../map/pieces.js';
import type { Metric } from '../metrics.js';
import type { Part } from '../store/arrow.js';
import { type ObjectKey, readRecord } from '../store/objects.js';
import type { Store } from '../store/store.js';
import type { StudySettings } from './settings.js';

export interface Results {
  metrics: (Metric & { paper?: number })[];
  /** The same rows in the form of a snapshot's `metrics`. */
  table: Part;
  /** SVG files, by name. */
  plots: Record<string, ObjectKey>;
  notes: string[];
}

export interface StudyRecord extends Results {
  /** Where in the store this record lies. */
  key: string;
  title: string;
  licence: string;
  settings: StudySettings;
  snapshot: string;
  /** How many windows were embedded. */
  cohort: Record<'ports' | 'cells', number>;
  trials: { name: string; model: Model; pieces: ObjectKey<Piece[]> }[];
}

export const studiesFolder = (region: string): string => `regions/${region}/studies`;

/** The latest record of each study with each profile. */
export async function readStudies(store: Store, region: string): Promise<StudyRecord[]> {
  const records: (StudyRecord | undefined)[] = [];
  for await (const { key } of store.list(studiesFolder(region)))
    records.push(await readRecord(store, key));
  return records
    .filter((record) => record !== undefined)
    .sort((a, b) => a.key.localeCompare(b.key));
}
