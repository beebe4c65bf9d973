import assert from 'node:assert/strict';
import fc from 'fast-check';
import { range } from '../../core/collections.js';
import { cellColumns } from '../../core/map/pieces.js';
import { Atlas } from '../../core/nextpoi/atlas.js';
import type { Checkins, Move } from '../../core/nextpoi/checkins.js';
import { embeddingsAt } from '../../core/nextpoi/embeddings.js';
import { evaluate } from '../../core/nextpoi/evaluate.js';
import type { Predictor } from '../../core/nextpoi/method.js';
import { broughtNear, parseMoment } from '../../core/nextpoi/moments.js';
import { wholeLesson } from '../../core/nextpoi/protocols.js';
import { Features } from '../../core/nextpoi/ranker/features.js';
import { trainingLists } from '../../core/nextpoi/ranker/lists.js';
import { scorerOf } from '../../core/nextpoi/ranker/network.js';
import { fixedLists, putTable } from '../../core/store/arrow.js';
import type { Manifest } from '../../core/store/manifest.js';
import { Snapshot } from '../../core/store/snapshot.js';
import { openStore } from '../../core/store/store.js';
import { newDirectory } from '../support/files.js';
import { commuters } from '../support/checkins.js';

const checkins = commuters({ users: 6, pois: 24, days: 8 });
const sources = { catalogue: checkins, atlas: new Atlas(checkins.pois) };
const { moves } = wholeLesson(checkins);

/** The features of every POI for the move, as an evaluation makes them. */
function featuresAt(data: Checkins, move: Move, isTimed: boolean) {
  const row: number[] = [];
  const record: Predictor = (situation, history) => {
    const features = new Features(sources, history, situation);
    row.push(...features.ofSituation(), ...features.candidates.others.keys());
    for (const poi of data.pois.keys()) features.describe(poi, row);
    return {};
  };
  evaluate(record, data, [move], isTimed);
  assert.ok(row.length > 1000 && row.every(Number.isFinite));
  return row;
}

/** Other POIs and later times for every check-in after the row. */
function rewrittenAfter(last: number): Checkins {
  const { poi, seconds } = checkins.rows;
  const rows = {
    ...checkins.rows,
    poi: poi.map((value, row) => (row > last ? (value + 1 + (row % 7)) % 24 : value)),
    seconds: seconds.map((value, row) => (row > last ? value + 5000 : value)),
  };
  return { ...checkins, rows };
}

describe("the ranker's features", () => {
  it('do not change when later check-ins do', () => {
    fc.assert(
      fc.property(fc.constantFrom(...moves), (move) => {
        const changed = rewrittenAfter(move.from);
        assert.deepEqual(featuresAt(changed, move, false), featuresAt(checkins, move, false));
      }),
      { numRuns: 40 },
    );
  });

  it("do not in training either, where LBPR's score is among them", () => {
    const cut = 100;
    const [original, changed] = [checkins, rewrittenAfter(cut)].map((data) => {
      const course = { checkins: data, lesson: wholeLesson(data), sources, seed: 0 };
      const lists = [...trainingLists({ ...course, isTimed: true, usesLbpr: true })];
      return { earlier: lists.filter(({ move }) => move.to <= cut), last: lists.at(-1) };
    });
    assert.ok(original.earlier.length > 80);
    assert.deepEqual(changed.earlier, original.earlier);
    assert.notDeepEqual(changed.last, original.last);
  });

  it("never read the target's time, unless they are told it", () => {
    const move = moves[70];
    const read = new Set<string | symbol>();
    const watched = <T extends object>(column: T) =>
      new Proxy(column, { get: (target, key) => (read.add(key), Reflect.get(target, key)) });
    const { seconds, offset } = checkins.rows;
    const rows = { ...checkins.rows, seconds: watched(seconds), offset: watched(offset) };

    featuresAt({ ...checkins, rows }, move, false);
    assert.ok(move.to > move.from + 1, 'others check in meanwhile, which would show the time');
    assert.deepEqual([...read], range(move.from + 1).map(String));
    featuresAt({ ...checkins, rows }, move, true);
    assert.ok(read.has(String(move.to)));
  });
});

describe('location embeddings at POIs', () => {
  const at = (lon: number) => ({ id: String(lon), lat: 0, lon });

  it("are the nearest cell's, centred and of unit length, and zeros off the map", async () => {
    const store = await openStore(newDirectory());
    const vector = (...values: number[]) =>
      fixedLists({ values: new Float32Array(values), width: 2 });
    const tables = {
      cells: await Promise.all(
        [0, 0.003].map((lon) => putTable(store, 'cells', cellColumns([at(lon)]))),
      ),
      embeddings: await Promise.all(
        [vector(1, 7), vector(5, 7)].map((each) => putTable(store, 'embeddings', { vector: each })),
      ),
    };
    const snapshot = new Snapshot(store, { region: 'isle', tables } as unknown as Manifest);
    const { values, covered } = await embeddingsAt(snapshot, [0.002, 0.001, 1].map(at));
    assert.deepEqual([covered, [...values]], [2, [1, 0, -1, 0, 0, 0]]);
    await assert.rejects(embeddingsAt(snapshot, [at(1)]), /No POI lies in a cell of isle/);
  });
});

describe("the ranker's network", () => {
  it('adds the situation to the first layer, and rectifies between layers', () => {
    const score = scorerOf(
      {
        situation: { weights: [1, 0, 0, 0, 2], biases: [0, 0, 0, 0, 1] },
        layers: [
          { weights: [1, 0, 0, 1, -1, 0, 1, 1, 0, 2], biases: [0, 1, 0, 0, 0] },
          { weights: [1, 10, 100, 1000, -1], biases: [0.5] },
        ],
      },
      [3],
    );
    assert.equal(score([1, 2]), 4 + 30 + 0 + 3000 - 11 + 0.5);
  });
});

describe('the time in a question', () => {
  it("is the user's local time, unless it has a zone", () => {
    const friday = parseMoment('2024-05-17 18:30', 540);
    assert.equal(friday.clock, 4 * 24 + 18.5);
    for (const same of ['2024-05-17T09:30Z', '2024-05-17T18:30:00+09:00']) {
      assert.deepEqual(parseMoment(same, 540), friday);
      assert.deepEqual(parseMoment(new Date(same), 540), friday);
    }
  });

  it('must exist', () => {
    for (const bad of ['tonight', '2024-02-30T10:00', '2024-05-17T25:00', new Date(NaN)]) {
      assert.throws(() => parseMoment(bad, 0), { name: 'InputError' });
    }
  });

  it('keeps its weekday and hour when it is years from the check-ins', () => {
    const latest = parseMoment('2013-02-14T12:00', 0);
    assert.deepEqual(
      broughtNear(parseMoment('2024-05-17T18:30', 0), latest),
      parseMoment('2013-02-15T18:30', 0),
    );
  });
});
