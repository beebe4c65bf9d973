import {
  evaluationSchema,
  type EvaluationOptions,
  parseOptions,
  type TrainingOptions,
  trainingSchema,
} from '../core/nextpoi/settings.js';
import type { Job } from './jobs.js';

export function trainingJob(options: TrainingOptions): Job<'trainNextPoi'> {
  const settings = parseOptions(trainingSchema, options);
  const title = `next-POI training of ${settings.name}`;
  return { workflow: 'trainNextPoi', settings, title, needsTensorFlow: true };
}

export function evaluationJob(options: EvaluationOptions): Job<'evaluateNextPoi'> {
  const settings = parseOptions(evaluationSchema, options);
  return {
    workflow: 'evaluateNextPoi',
    settings,
    title: `next-POI evaluation of ${settings.name}`,
    needsTensorFlow: settings.methods.some((method) => method.startsWith('ranker')),
  };
}
