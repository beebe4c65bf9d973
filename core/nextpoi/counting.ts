/** The baselines that only count. Each breaks its ties with the one before it. */
import { type Assignment, itemsOf, type Predictor } from './method.js';

/** Maps a score into [0, 1), where it can only decide between equal counts. */
const tieBreak = (score: number): number => score / (1 + score);

const counting =
  (depth: 'everybody' | 'user' | 'transitions') =>
  ({ checkins, level }: Assignment): Predictor => {
    const { count, ofPoi } = itemsOf(checkins, level);
    const scores = new Float64Array(count);
    const demote = (): void => {
      for (let item = 0; item < count; item++) scores[item] = tieBreak(scores[item]);
    };
    return ({ user, from }, history) => {
      const tallies = level === 'poi' ? history.pois : history.categories;
      for (let item = 0; item < count; item++) scores[item] = tallies[item].visits;
      if (depth === 'everybody') return { [level]: scores };

      demote();
      const visits = history.visitsOf(user);
      for (const { poi } of visits) for (const item of ofPoi[poi]) scores[item]++;
      if (depth === 'user') return { [level]: scores };

      demote();
      for (let i = 1; i < visits.length; i++) {
        if (!ofPoi[visits[i - 1].poi].some((item) => ofPoi[from.poi].includes(item))) continue;
        for (const item of ofPoi[visits[i].poi]) scores[item]++;
      }
      return { [level]: scores };
    };
  };

export const popularity = counting('everybody');
export const mostFrequent = counting('user');
export const ownTransitions = counting('transitions');
