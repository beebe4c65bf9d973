/** Scores the model's labels, in DuckDB, on the blocks that it was not trained on. */
import { LABELS } from '../map/labels.js';
import { partOf, type Piece, renderedCellsOf } from '../map/pieces.js';
import { type Metric, summarise } from '../metrics.js';
import {
  doubles,
  getTable,
  getTables,
  integers,
  type Part,
  putTable,
  tableOf,
  texts,
} from '../store/arrow.js';
import { Database, identifier, literal } from '../store/database.js';
import { getJsonObject } from '../store/objects.js';
import type { Store } from '../store/store.js';
import { blockOf } from './blocks.js';
import type { Model } from './model.js';

export interface LabelQuality {
  metrics: Metric[];
  /** The `label_metrics` table. */
  perLabel: Part;
}

const MEASURES = ['precision', 'recall', 'f1', 'mcc'] as const;

/** With fewer held-out positives than this, a label's scores are mostly noise. */
const ENOUGH_POSITIVES = 20;

type Scores = Record<(typeof MEASURES)[number], number> & {
  /** Null for all labels pooled. */
  label: string | null;
  positives: number;
};

const OUTCOMES = LABELS.map(
  ({ name }, i) =>
    `SELECT ${literal(name)} AS label, ${identifier(name)} = 1 AS actual, ` +
    `labels[${i + 1}] >= 0.5 AS predicted FROM held_out`,
).join(' UNION ALL ');

const SCORES = `
  WITH held_out AS (
    FROM cells POSITIONAL JOIN truth POSITIONAL JOIN vectors
    WHERE NOT blank AND cells.cell_id IN (FROM untrained)
  ), confusion AS (
    SELECT label,
      count_if(actual AND predicted)::DOUBLE AS tp, count_if(NOT actual AND predicted)::DOUBLE AS fp,
      count_if(actual AND NOT predicted)::DOUBLE AS fn, count_if(NOT (actual OR predicted))::DOUBLE AS tn
    FROM (${OUTCOMES}) GROUP BY ROLLUP (label)
  )
  SELECT label, tp + fn AS positives,
    tp / greatest(tp + fp, 1) AS "precision", tp / (tp + fn) AS recall, 2 * tp / (2 * tp + fp + fn) AS f1,
    (tp * tn - fp * fn) / sqrt(greatest((tp + fp) * (tp + fn) * (tn + fp) * (tn + fn), 1)) AS mcc
  FROM confusion WHERE positives > 0 ORDER BY label`;

async function scoreLabels(
  store: Store,
  pieces: readonly Piece[],
  model: Model,
): Promise<Scores[]> {
  const trained = new Set(await getJsonObject(store, model.trainedBlocks));
  const tested: Piece[] = [];
  const untrained: string[] = [];
  for (const piece of pieces) {
    const cells = renderedCellsOf(await getTable(store, piece.cells)).filter(
      (cell) => !trained.has(blockOf(cell)),
    );
    if (cells.length > 0) tested.push(piece);
    for (const { id } of cells) untrained.push(id);
  }
  if (tested.length === 0) return [];

  using database = await Database.open();
  const load = (name: string, partIn: (piece: Piece) => Part, columns?: string[]): Promise<void> =>
    database.load(name, getTables(store, tested.map(partIn), columns));
  await load('cells', ({ cells }) => cells);
  await load('truth', ({ labels }) => labels);
  await load('vectors', (piece) => partOf(piece, 'vectors'), ['labels']);
  await database.load('untrained', [tableOf({ cell_id: texts(untrained) })]);
  return await database.rows<Scores>(SCORES);
}

export async function measureLabels(
  store: Store,
  pieces: readonly Piece[],
  model: Model,
): Promise<LabelQuality> {
  const scores = await scoreLabels(store, pieces, model);
  const perLabel = scores.filter(({ label }) => label !== null);
  const averages = {
    macro: perLabel.filter(({ positives }) => positives >= ENOUGH_POSITIVES),
    micro: scores.filter(({ label }) => label === null),
  };
  const metrics = Object.entries(averages).flatMap(([average, rows]) =>
    (rows.length > 0 ? MEASURES : []).map((measure) => ({
      task: 'labels',
      protocol: 'spatial',
      method: 'esle',
      metric: `${average}_${measure}`,
      ...summarise(rows.map((row) => row[measure])),
    })),
  );
  return {
    metrics,
    perLabel: await putTable(store, 'label_metrics', {
      label: texts(perLabel.map(({ label }) => label)),
      positives: integers(perLabel.map(({ positives }) => positives)),
      ...Object.fromEntries(
        MEASURES.map((name) => [name, doubles(perLabel.map((row) => row[name]))]),
      ),
    }),
  };
}
