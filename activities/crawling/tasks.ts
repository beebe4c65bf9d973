import type { Inputs, Run } from '../types.js';
import { survey, type Survey } from './survey.js';

export { cropTiles, listTiles } from './tiles.js';

export const surveyServer = (order: Run & { inputs: Inputs }): Promise<Survey> => survey(order);
