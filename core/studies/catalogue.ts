import { backtest } from './backtest.js';
import { consensus, poiProfile } from './consensus.js';
import { dataFraction, encoders, rotation } from './label-studies.js';
import { dimensions, flow, objectives } from './port-studies.js';
import { semantics } from './semantics.js';
import type { StudyName } from './settings.js';
import type { Study } from './study.js';

export const STUDIES: Record<StudyName, Study> = {
  encoders,
  rotation,
  'data-fraction': dataFraction,
  dimensions,
  objectives,
  semantics,
  backtest,
  consensus,
  'poi-profile': poiProfile,
  flow,
};
