import { InputError } from '../../core/errors.js';
import type { Metric } from '../../core/metrics.js';
import { getCheckins, putCheckins, type StoredCheckins } from '../../core/nextpoi/checkins.js';
import { embeddingsAt } from '../../core/nextpoi/embeddings.js';
import { evaluate, type Measurement } from '../../core/nextpoi/evaluate.js';
import {
  loadRanker,
  MODEL_FORMAT,
  type PublishedModel,
  type StoredRanker,
} from '../../core/nextpoi/model.js';
import { checkDivision, divide } from '../../core/nextpoi/protocols.js';
import { recordKey, writeEvaluation } from '../../core/nextpoi/records.js';
import type {
  EvaluationSettings,
  RankerName,
  TrainingSettings,
} from '../../core/nextpoi/settings.js';
import { type Counts, countsOf } from '../../core/nextpoi/summary.js';
import {
  type Exam,
  isBaseline,
  runTrial,
  type Trial,
  trialsOf,
} from '../../core/nextpoi/trials.js';
import { fixedLists, type Part, putTable } from '../../core/store/arrow.js';
import { getJsonObject, sha256, writeRecord } from '../../core/store/objects.js';
import { Snapshot } from '../../core/store/snapshot.js';
import { once } from '../../core/store/steps.js';
import { openStore } from '../../core/store/store.js';
import { readCheckins } from '../../datasets/checkins.js';

export interface Data {
  store: string;
  checkins: StoredCheckins;
}

export interface Prepared {
  data: Data;
  counts: Counts;
  embeddings?: Part;
  notes: string[];
}

export async function storeCheckins(settings: TrainingSettings): Promise<Prepared> {
  const { store } = settings;
  const { checkins, notes } = await readCheckins(settings.checkins, settings.dateOrder);
  const counts = countsOf(checkins);
  if (counts.checkins === counts.users) {
    throw new InputError(`No user of ${settings.checkins} checks in twice, so it has no moves.`);
  }
  const stored = await putCheckins(await openStore(store), checkins);
  return { data: { store, checkins: stored }, counts, notes };
}

export async function embedPois({
  region,
  ...prepared
}: Prepared & { region: string }): Promise<Prepared> {
  const { data, notes } = prepared;
  const snapshot = await Snapshot.open({ store: data.store, name: region });
  const { pois } = await getJsonObject(snapshot.store, data.checkins.catalogue);
  const { covered, ...vectors } = await embeddingsAt(snapshot, pois);
  const note = `Embeddings: ${pois.length - covered} of ${pois.length} POIs lie outside ${region}.`;
  return {
    ...prepared,
    embeddings: await putTable(snapshot.store, 'poi-vectors', { vector: fixedLists(vectors) }),
    notes: covered < pois.length ? [...notes, note] : notes,
  };
}

export async function planTrials(input: {
  data: Data;
  settings: EvaluationSettings;
}): Promise<{ trials: Trial[]; rankers: RankerName[] }> {
  const { methods, listLengths, protocol, split } = input.settings;
  const checkins = await getCheckins(await openStore(input.data.store), input.data.checkins);
  checkDivision(divide(checkins, protocol, split), split);
  return {
    trials: methods.filter(isBaseline).flatMap((method) => trialsOf(method, listLengths)),
    rankers: methods.filter((method) => !isBaseline(method)),
  };
}

export async function tryBaseline(input: {
  data: Data;
  exam: Exam;
  trial: Trial;
}): Promise<Measurement[]> {
  const { data, exam, trial } = input;
  const store = await openStore(data.store);
  return once(store, 'next-poi', ['baseline', data.checkins, exam, trial], async () =>
    runTrial(await getCheckins(store, data.checkins), exam, trial),
  );
}

export async function tryRanker(input: {
  data: Data;
  exam: Exam;
  ranker: StoredRanker;
}): Promise<Measurement[]> {
  const { data, exam, ranker } = input;
  const store = await openStore(data.store);
  return once(store, 'next-poi', ['measure', data.checkins, exam, ranker], async () => {
    const checkins = await getCheckins(store, data.checkins);
    const { targets } = divide(checkins, exam.protocol, exam.split);
    return evaluate(await loadRanker(store, checkins, ranker), checkins, targets, exam.isTimed);
  });
}

export async function keepEvaluation(input: {
  settings: EvaluationSettings;
  metrics: Metric[];
}): Promise<void> {
  const store = await openStore(input.settings.store);
  await writeEvaluation(store, { createdAt: new Date().toISOString(), ...input });
}

/** One write, so a reader sees the old model or the new one. */
export async function publishRankers(input: {
  settings: TrainingSettings;
  prepared: Prepared;
  rankers: PublishedModel['rankers'];
}): Promise<PublishedModel> {
  const { settings, prepared, rankers } = input;
  const { data, counts, notes } = prepared;
  const model: PublishedModel = {
    formatVersion: MODEL_FORMAT,
    id: sha256(JSON.stringify([data.checkins, rankers])).slice(0, 16),
    region: settings.name,
    createdAt: new Date().toISOString(),
    source: settings.checkins,
    counts,
    notes,
    checkins: data.checkins,
    rankers,
  };
  await writeRecord(await openStore(data.store), recordKey(settings.name, 'model'), model);
  return model;
}
