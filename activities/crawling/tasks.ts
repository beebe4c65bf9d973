import type { Inputs, Run } from '../types.js';
import { survey, type Survey } from './survey.js';

export const surveyServer = (order: Run & { inputs: Inputs }): Promise<Survey> => survey(order);
