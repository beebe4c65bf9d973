import { chunked, groupBy, range } from '../../core/collections.js';
import { measureLabels } from '../../core/learn/label-quality.js';
import type { Model } from '../../core/learn/model.js';
import { LABELS } from '../../core/map/labels.js';
import { cellColumns, type Piece } from '../../core/map/pieces.js';
import { averagePrecision, quantile, spearman } from '../../core/metrics.js';
import {
  calinskiHarabasz,
  divergence,
  entropy,
  principalPlane,
} from '../../core/semantics/statistics.js';
import { fitLinear, linearOutput } from '../../core/siting/linear.js';
import { fixedLists, flags, integers, putTable } from '../../core/store/arrow.js';
import { putJsonObject } from '../../core/store/objects.js';
import { openStore } from '../../core/store/store.js';
import { scoreLogits } from '../../core/studies/classify.js';
import { newDirectory } from '../support/files.js';
import { cosine } from '../../core/vectors.js';
import { assertClose, reference, uniform } from '../support/reference.js';

describe('on the same inputs as scikit-learn and SciPy', () => {
  const expected = reference('scikit');
  const rows = chunked([...uniform('rows', 1500)], 5).map((row) =>
    Float32Array.from(row, (x, d) => x * [1, 10, 100, 0.1, 1][d]),
  );
  const noise = uniform('noise', 300);
  const isPositive = rows.map(([a, b, c], i) => a - b / 10 + c / 200 + noise[i] > 0.9);
  const column = (d: number) => rows.map((row) => row[d]);
  const tied = column(0).map((x) => Math.floor(8 * x) - 4);

  it("a classifier's scores agree, with ties", () => {
    for (const [name, value] of Object.entries(scoreLogits(tied, isPositive)))
      assertClose(value, expected.scores[name]);
    assertClose(averagePrecision(tied, isPositive), expected.averagePrecision);
    assertClose(spearman(tied, column(1)), expected.spearman);
    assertClose(quantile(column(2), 0.1), expected.quantile);
  });

  it('logistic regression agrees, under a weak and a strong penalty', () => {
    for (const penalty of [1, 100]) {
      const model = fitLinear(rows, isPositive.map(Number), { loss: 'logistic', penalty });
      assertClose(
        rows.slice(0, 8).map((row) => linearOutput(model, row)),
        expected.logits[penalty],
        0.01,
      );
    }
  });

  it('the macro and micro scores of the labels agree', async () => {
    const store = await openStore(newDirectory());
    const truth = Array.from(uniform('truth', 300 * 18), (x) => +(x < 0.3));
    const chances = Float32Array.from(
      uniform('chances', 300 * 18),
      (x, i) => (x + 0.3 * truth[i]) / 1.3,
    );
    const no = flags(rows.map(() => false));
    const cells = cellColumns(range(300).map((i) => ({ id: `${i}`, lat: 0, lon: 0 })));
    const labels = LABELS.map(({ name }, d) => [
      name,
      integers(truth.filter((_, i) => i % 18 === d)),
    ]);
    const piece = {
      cells: await putTable(store, 'cells', { ...cells, blank: no, in_water: no }),
      labels: await putTable(store, 'labels', Object.fromEntries(labels)),
      vectors: await putTable(store, 'vectors', {
        labels: fixedLists({ values: chances, width: 18 }),
      }),
    } as Piece;
    const model = { trainedBlocks: await putJsonObject<number[]>(store, 'blocks', []) } as Model;
    const { metrics } = await measureLabels(store, [piece], model);
    const names = Object.keys(expected.labels);
    assertClose(
      names.map((name) => metrics.find(({ metric }) => metric === name)!.value),
      Object.values(expected.labels),
    );
  });

  it('the Calinski-Harabasz index and the principal components agree', () => {
    const clusters = [...groupBy(rows, ([x]) => Math.floor(8 * x)).values()];
    assertClose(calinskiHarabasz(clusters), expected.calinskiHarabasz);
    const plane = principalPlane(rows.map((row) => [...row]));
    assertClose(plane.slice(0, 3).flat().map(Math.abs), expected.principal);
  });

  it('entropy, divergence and cosine agree', () => {
    const [p, q] = [1, 2].map((d) => column(d).slice(0, 20));
    assertClose(
      [entropy(p), divergence(p, q), cosine(p, q)],
      [expected.entropy, expected.divergence, expected.cosine],
    );
  });
});
