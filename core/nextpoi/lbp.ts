/**
 * Latent behaviour patterns (He et al., AAAI 2016): Σₛ p(s | context) × (xₛ(u, i, j) + ρₛ / d).
 * The likelihood of a BPR pair is a mixture over the patterns s, fitted by EM one pair at a time.
 */
import { range } from '../collections.js';
import { seeded } from '../random.js';
import { Atlas } from './atlas.js';
import { dayOf, hourOf, type Visit, visitAt } from './checkins.js';
import { Tensor } from './factors.js';
import { softmax } from './likelihoods.js';
import { type Assignment, type Predictor, predictorOf } from './method.js';
import { NEAREST_KM } from './power-law.js';
import { anneal, pick } from './sgd.js';
import { drawItem, shapeOf, transitionsOf } from './transitions.js';

const PATTERNS = 6;
const [FIRST_DAY_CUE, FIRST_CATEGORY_CUE] = [24, 24 + 7];

export function lbp(assignment: Assignment): Predictor {
  const { checkins, lesson, seed } = assignment;
  const random = seeded('lbp', seed);
  const shape = shapeOf(assignment);
  const atlas = new Atlas(checkins.pois);
  const patterns = range(PATTERNS).map(() => ({
    tensor: new Tensor(shape, random),
    rho: 0,
    cueWeights: new Float64Array(FIRST_CATEGORY_CUE + checkins.categories.length),
  }));

  const nearness = (from: number, to: number): number =>
    1 / Math.max(atlas.km(from, to), NEAREST_KM);
  const cuesOf = (from: Visit): number[] => [
    hourOf(from),
    FIRST_DAY_CUE + dayOf(from),
    ...checkins.pois[from.poi].categories.map((category) => FIRST_CATEGORY_CUE + category),
  ];
  const priorsOf = (cues: number[]): number[] => {
    const logits = patterns.map(({ cueWeights }) => cues.reduce((s, c) => s + cueWeights[c], 0));
    return softmax(logits, logits);
  };

  const transitions = transitionsOf(checkins, lesson.moves, 'poi');
  anneal(transitions.length, (rate) => {
    const { move, fibre, next } = pick(transitions, random);
    const other = drawItem(shape.items, random, (poi) => !fibre.counts.has(poi));
    const nearer = nearness(fibre.item, next) - nearness(fibre.item, other);
    const cues = cuesOf(visitAt(checkins, move.from));
    const priors = priorsOf(cues);
    const chances = patterns.map(({ tensor, rho }) => {
      const lead = tensor.score(fibre, next) - tensor.score(fibre, other) + rho * nearer;
      return 1 / (1 + Math.exp(-lead));
    });
    const evidence = chances.reduce((total, chance, s) => total + priors[s] * chance, 0);

    patterns.forEach((pattern, s) => {
      const responsibility = (priors[s] * chances[s]) / evidence;
      // The patterns share each pair, so each takes longer steps to learn as fast as one model.
      const stride = rate * responsibility * PATTERNS;
      const slope = 1 - chances[s];
      pattern.tensor.climb(fibre, next, slope, stride);
      pattern.tensor.climb(fibre, other, -slope, stride);
      pattern.rho += stride * NEAREST_KM * (slope * nearer - shape.penalty * pattern.rho);
      for (const cue of cues) {
        const { cueWeights } = pattern;
        cueWeights[cue] += rate * (responsibility - priors[s] - shape.penalty * cueWeights[cue]);
      }
    });
  });

  return predictorOf(assignment, ({ user, from }) => {
    const context = { user, item: from.poi };
    const priors = priorsOf(cuesOf(from));
    return (poi) => {
      const near = nearness(from.poi, poi);
      let score = 0;
      for (let s = 0; s < PATTERNS; s++) {
        score += priors[s] * (patterns[s].tensor.score(context, poi) + patterns[s].rho * near);
      }
      return score;
    };
  });
}
