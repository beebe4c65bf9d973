/** Tunes, fits and measures LBPR or a baseline. */
import { seeded, shuffled } from '../random.js';
import { fpmc, fpmcLr, mf, pmf, prme, prmeG } from './baselines.js';
import type { Checkins } from './checkins.js';
import { mostFrequent, ownTransitions, popularity } from './counting.js';
import { evaluate, type Measurement } from './evaluate.js';
import { lbp } from './lbp.js';
import { lbpr } from './lbpr.js';
import { plackettLuce, topOne } from './likelihoods.js';
import type { Assignment, Level, Predictor, Tuning } from './method.js';
import { checkDivision, divide, type HeldOut, type Protocol } from './protocols.js';
import type { BaselineName } from './settings.js';

interface Baseline {
  fit: (assignment: Assignment) => Predictor;
  levels: Level[];
  /** The best of the grid on New York's validation moves. Counting has nothing to tune. */
  tuning?: Tuning;
}

export interface Exam {
  protocol: Protocol;
  split: HeldOut;
  isTimed: boolean;
  seed: number;
  /** Whether to search the grid anew, on this data. */
  tunes: boolean;
}

export interface Trial {
  method: BaselineName;
  level: Level;
  listLength?: number;
}

/** Every factorised method tries the same four. The first is what LBPR's authors used. */
const GRID: Tuning[] = [10, 32].flatMap((dimensions) =>
  [0.01, 0.04].map((penalty) => ({ dimensions, penalty })),
);
const TUNING_TARGETS = 1500;

const BOTH: Level[] = ['category', 'poi'];
const POIS: Level[] = ['poi'];
const [, , LIGHT, HEAVY] = GRID;

const BASELINES: Record<BaselineName, Baseline> = {
  popularity: { fit: popularity, levels: BOTH },
  frequent: { fit: mostFrequent, levels: BOTH },
  transitions: { fit: ownTransitions, levels: BOTH },
  mf: { fit: mf, levels: BOTH, tuning: LIGHT },
  pmf: { fit: pmf, levels: BOTH, tuning: LIGHT },
  fpmc: { fit: fpmc, levels: BOTH, tuning: LIGHT },
  prme: { fit: prme, levels: BOTH, tuning: LIGHT },
  'fpmc-lr': { fit: fpmcLr, levels: POIS, tuning: HEAVY },
  'prme-g': { fit: prmeG, levels: POIS, tuning: HEAVY },
  lbp: { fit: lbp, levels: POIS, tuning: LIGHT },
  'lbpr-mle': { fit: lbpr(plackettLuce), levels: BOTH, tuning: HEAVY },
  'lbpr-net': { fit: lbpr(topOne), levels: BOTH, tuning: HEAVY },
};

/** The setting with the best MRR on a sample of the validation moves. */
function tune(checkins: Checkins, exam: Exam, trial: Trial): Tuning {
  const division = divide(checkins, exam.protocol, 'validation');
  checkDivision(division, 'validation');
  const { lesson, targets } = division;
  const sample = shuffled(targets, seeded('tuning', exam.seed))
    .slice(0, TUNING_TARGETS)
    .sort((a, b) => a.from - b.from);
  const results = GRID.map((tuning) => {
    const predict = BASELINES[trial.method].fit({ checkins, lesson, tuning, ...exam, ...trial });
    const rows = evaluate(predict, checkins, sample, exam.isTimed);
    return rows.find(({ metric }) => metric === 'mrr')?.value ?? 0;
  });
  return GRID[results.indexOf(Math.max(...results))];
}

export function runTrial(checkins: Checkins, exam: Exam, trial: Trial): Measurement[] {
  const { fit, tuning: usual } = BASELINES[trial.method];
  const tuning = usual && exam.tunes ? tune(checkins, exam, trial) : usual;
  const { lesson, targets } = divide(checkins, exam.protocol, exam.split);
  const start = performance.now();
  const predict = fit({ checkins, lesson, tuning: tuning ?? LIGHT, ...exam, ...trial });
  const facts = { fit_seconds: (performance.now() - start) / 1000, ...tuning };
  return [
    ...evaluate(predict, checkins, targets, exam.isTimed),
    ...Object.entries(facts).map(([metric, value]) => ({ task: trial.level, metric, value })),
  ];
}

export const isBaseline = (method: string): method is BaselineName =>
  Object.hasOwn(BASELINES, method);

export function trialsOf(method: BaselineName, listLengths: readonly number[] = []): Trial[] {
  const lengths = method.startsWith('lbpr') ? listLengths : [];
  return [
    ...BASELINES[method].levels.map((level) => ({ method, level })),
    ...lengths.map((listLength): Trial => ({ method, level: 'category', listLength })),
  ];
}
