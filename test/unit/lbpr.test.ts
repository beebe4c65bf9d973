import assert from 'node:assert/strict';
import fc from 'fast-check';
import { range, sum } from '../../core/collections.js';
import { Atlas } from '../../core/nextpoi/atlas.js';
import { evaluate, rankOf } from '../../core/nextpoi/evaluate.js';
import { MetricEmbedding, Tensor } from '../../core/nextpoi/factors.js';
import { paperScore } from '../../core/nextpoi/lbpr.js';
import { gaussian, type Likelihood, plackettLuce, topOne } from '../../core/nextpoi/likelihoods.js';
import { topOf } from '../../core/nextpoi/method.js';
import { fitPowerLaw } from '../../core/nextpoi/power-law.js';
import { divide, wholeLesson } from '../../core/nextpoi/protocols.js';
import { drawList, transitionsOf } from '../../core/nextpoi/transitions.js';
import { runTrial, type Trial } from '../../core/nextpoi/trials.js';
import { seeded } from '../../core/random.js';
import { commuters } from '../support/checkins.js';

const near = (actual: number, expected: number, tolerance = 1e-6) =>
  assert.ok(Math.abs(actual - expected) < tolerance, `${actual} is not near ${expected}`);

const logSumExp = (values: number[]) => Math.log(sum(values.map(Math.exp)));

/** Each gradient with its log-likelihood, written as the paper has it. */
const LIKELIHOODS: [string, Likelihood, (s: number[], χ: number[]) => number][] = [
  ['LBPR-MLE', plackettLuce, (s) => sum(s.map((score, m) => score - logSumExp(s.slice(m))))],
  [
    'LBPR-NET',
    topOne,
    (s, χ) => sum(s.map((score, m) => Math.exp(χ[m] - logSumExp(χ)) * (score - logSumExp(s)))),
  ],
  ['MF', gaussian, (s, χ) => -sum(s.map((score, m) => (χ[m] - score) ** 2)) / 2],
];

describe('gradients', () => {
  const entry = fc.tuple(fc.double({ min: -8, max: 8, noNaN: true }), fc.nat(9));
  for (const [name, likelihood, logLikelihood] of LIKELIHOODS) {
    it(`of ${name} match finite differences`, () => {
      fc.assert(
        fc.property(fc.array(entry, { minLength: 2, maxLength: 6 }), (list) => {
          const [scores, counts] = [0, 1].map((i) => list.map((pair) => pair[i]));
          const slopes: number[] = [];
          likelihood(scores, counts, slopes);
          scores.forEach((score, n) => {
            const at = (shift: number) => logLikelihood(scores.with(n, score + shift), counts);
            near(slopes[n], (at(1e-5) - at(-1e-5)) / 2e-5);
          });
        }),
      );
    });
  }

  const shape = { users: 2, items: 3, dimensions: 5, penalty: 0.3 };
  const models = {
    'the tensor': new Tensor(shape, seeded(1)),
    PRME: new MetricEmbedding(shape, seeded(1), () => 1.7),
  };
  for (const [name, model] of Object.entries(models)) {
    it(`of ${name} and its prior are what a step follows`, () => {
      const context = { user: 1, item: 0 };
      const before = model.values.slice();
      const gradient = [...before].map((value, i) => {
        const [above, under] = [0.01, -0.01].map((shift) => {
          model.values[i] = value + shift;
          return model.score(context, 2);
        });
        model.values[i] = value;
        return (above - under) / 0.02;
      });
      model.climb(context, 2, 0.5, 0.1);
      assert.equal(gradient.filter(Boolean).length, 4 * shape.dimensions);
      gradient.forEach((slope, i) => {
        const step = slope && 0.1 * (0.5 * slope - shape.penalty * before[i]);
        near(model.values[i] - before[i], step);
      });
    });
  }
});

describe('LBPR', () => {
  it('draws lists of 2 to K items in falling count, of which only the last may be unobserved', () => {
    const checkins = commuters({ users: 3, pois: 12, days: 200 });
    const random = seeded(0);
    const lengths = new Set<number>();
    for (const transition of transitionsOf(checkins, wholeLesson(checkins).moves, 'poi')) {
      const { items, counts } = drawList(transition, 5, 12, random);
      lengths.add(items.length);
      assert.ok(items.includes(transition.next) && new Set(items).size === items.length);
      assert.ok(counts.every((count, m) => m === 0 || counts[m - 1] >= Math.max(1, count)));
      assert.deepEqual(
        counts,
        items.map((item) => transition.fibre.counts.get(item) ?? 0),
      );
    }
    assert.deepEqual([...lengths].sort(), [2, 3, 4, 5]);
  });

  it("scores a POI as the paper does, with the category's weight as an exponent", () => {
    near(Math.exp(paperScore(2, 0.3)), (10.5 / 2) ** 0.3);
    assert.ok(paperScore(20, 0.9) < paperScore(20, 0.1));
    assert.ok(Number.isFinite(paperScore(0, 0.5)));
  });

  it('recovers a power law from distances that follow one', () => {
    // The density is proportional to d^-1.5 between 0.1 and 100 km.
    const [first, last] = [0.1 ** -0.5, 100 ** -0.5];
    const distances = range(20_000).map(
      (i) => (first + ((last - first) * (i + 0.5)) / 20_000) ** -2,
    );
    const law = fitPowerLaw(distances)!;
    near(law.k, -1.5, 0.01);
    near(law.a, 50 / (first - last), 0.3);
    assert.equal(fitPowerLaw([0, 1, 1]), undefined);
  });

  it('measures distances anywhere, across the antimeridian too', () => {
    const atlas = new Atlas([
      { lat: 60, lon: 179.5 },
      { lat: 60, lon: -179.5 },
    ]);
    near(atlas.km(0, 1), 55.6, 0.01);
  });
});

describe('measuring next-POI methods', () => {
  const checkins = commuters();

  it('counts a tie against the target, and gives a broken score the last place', () => {
    const scores = Float64Array.of(3, 5, 3, 1, NaN);
    assert.deepEqual(
      [[1], [2], [3, 0]].map((wanted) => rankOf(scores.slice(0, 4), wanted)),
      [1, 3, 3],
    );
    assert.equal(rankOf(scores, [4]), 5);
    assert.deepEqual(topOf(scores, 3), [1, 0, 2]);
  });

  it('gives the figures that a worked example has', () => {
    const rows = {
      user: Int32Array.of(0, 0, 0, 0),
      poi: Int32Array.of(0, 1, 0, 6),
      seconds: Float64Array.of(1, 2, 3, 4),
      offset: new Int32Array(4),
    };
    const small = { ...checkins, rows };
    const byNumber = Float64Array.from(checkins.pois, (_, poi) => -poi);
    const measured = evaluate(() => ({ poi: byNumber }), small, wholeLesson(small).moves, false);
    const value = (task: string, metric: string) =>
      measured.find((row) => row.task === task && row.metric === metric)!.value;
    near(value('poi', 'mrr'), (1 / 2 + 1 + 1 / 7) / 3);
    near(value('poi', 'acc@5'), 2 / 3);
    near(value('poi', 'p@1'), 1 / 3);
    near(value('new-poi', 'mrr'), (1 + 1 / 5) / 2);
    near(value('new-poi', 'p@5'), 1 / 2);
  });

  it("holds out each user's last fifth, and validates inside the rest", () => {
    const [test, validation] = (['test', 'validation'] as const).map((split) =>
      divide(commuters({ users: 4, days: 20 }), 'paper', split),
    );
    assert.deepEqual([test.lesson.rows.length, test.targets.length], [4 * 48, 4 * 12]);
    assert.ok(validation.targets.every(({ to }) => test.lesson.rows.includes(to)));
    for (const { lesson, targets } of [test, validation]) {
      assert.ok(targets.every(({ to }) => !lesson.rows.includes(to)));
    }
  });

  // Guessing gets 0.25 among the categories, and 0.06 for five of the POIs.
  const expectations: [Trial, string, number][] = [
    [{ method: 'transitions', level: 'poi' }, 'acc@1', 0.7],
    [{ method: 'frequent', level: 'poi' }, 'acc@5', 0.8],
    [{ method: 'lbpr-mle', level: 'category' }, 'acc@1', 0.75],
    [{ method: 'lbpr-net', level: 'category' }, 'acc@1', 0.75],
    [{ method: 'lbpr-mle', level: 'poi' }, 'acc@20', 0.7],
    ...(['mf', 'fpmc', 'fpmc-lr', 'prme', 'prme-g', 'lbp'] as const).map(
      (method): [Trial, string, number] => [{ method, level: 'poi' }, 'acc@5', 0.5],
    ),
  ];
  for (const [trial, wanted, least] of expectations) {
    it(`${trial.method} learns each next ${trial.level} of a daily round`, () => {
      const exam = {
        protocol: 'paper',
        split: 'test',
        isTimed: false,
        seed: 0,
        tunes: false,
      } as const;
      const { value } = runTrial(checkins, exam, trial).find(({ metric }) => metric === wanted)!;
      assert.ok(value > least, `${wanted} is ${value}`);
    });
  }
});
