/** A study says which models to train and which windows to embed, and draws its conclusions. */
import type { Model, Recipe } from '../learn/model.js';
import type { Piece } from '../map/pieces.js';
import type { Metric } from '../metrics.js';
import type { Port } from '../siting/ports.js';
import type { Store } from '../store/store.js';
import type { StudySettings } from './settings.js';

export interface Trial {
  name: string;
  recipe: Recipe;
  /** Its windows are turned at random before they are embedded. */
  isTurned?: boolean;
}

export interface Outcome {
  name: string;
  model: Model;
  /** The cohort, with this model's vectors. */
  pieces: Piece[];
}

export interface Evidence {
  store: Store;
  settings: StudySettings;
  /** The region's own lattice. */
  lattice: Piece[];
  outcomes: Outcome[];
  ports: Port[];
}

/** A row of a table, which `protocol` names. */
export type Finding = Omit<Metric, 'task'>;

export interface Conclusion {
  findings: Finding[];
  /** SVG, by name. */
  plots?: Record<string, string>;
  notes?: string[];
}

export interface Study {
  title: string;
  /** `held-out` and `lattice` are cells; `sites` are the ports and the cells far from them. */
  cohort: 'held-out' | 'lattice' | 'ports' | 'sites';
  /** Which ports take part, and what it takes to have some. */
  ports?: { suit: (port: Port) => boolean; lack: string };
  /** Whether each trial makes a row by itself, so that some may be left out. */
  isComparison?: boolean;
  trials: (base: Recipe) => Trial[];
  conclude: (evidence: Evidence) => Promise<Conclusion>;
}

export const oneTrial = (recipe: Recipe): Trial[] => [{ name: 'embedding', recipe }];

export function rowOfFindings(
  protocol: string,
  method: string,
  values: Record<string, number | Pick<Metric, 'value' | 'sd'>>,
): Finding[] {
  return Object.entries(values).map(([metric, value]) => ({
    protocol,
    method,
    metric,
    ...(typeof value === 'number' ? { value } : value),
  }));
}
