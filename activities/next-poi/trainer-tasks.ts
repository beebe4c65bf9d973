import { setImmediate as yieldToEvents } from 'node:timers/promises';
import { getCheckins } from '../../core/nextpoi/checkins.js';
import { loadSources, type StoredRanker } from '../../core/nextpoi/model.js';
import { divide, wholeLesson } from '../../core/nextpoi/protocols.js';
import { type Course, fitCategories, trainingLists } from '../../core/nextpoi/ranker/lists.js';
import { fitNetwork } from '../../core/nextpoi/ranker/train.js';
import type { Exam } from '../../core/nextpoi/trials.js';
import { seeded } from '../../core/random.js';
import { fixedLists, type Part, putTable } from '../../core/store/arrow.js';
import { putJsonObject } from '../../core/store/objects.js';
import { once } from '../../core/store/steps.js';
import { openStore } from '../../core/store/store.js';
import type { TrainerContext } from '../trainer.js';
import type { Data } from './tasks.js';

export interface RankerOrder extends Pick<Course, 'isTimed' | 'usesLbpr' | 'seed'> {
  /** What to hold out. Without it, the ranker learns from everything. */
  heldOut?: Pick<Exam, 'protocol' | 'split'>;
  embeddings?: Part;
}

export async function fitRanker(
  { data, order }: { data: Data; order: RankerOrder },
  { report }: TrainerContext,
): Promise<{ ranker: StoredRanker; seconds: number }> {
  const { heldOut, embeddings, usesLbpr, seed } = order;
  const store = await openStore(data.store);
  return once(store, 'next-poi', ['ranker', data.checkins, order], async () => {
    const start = performance.now();
    const checkins = await getCheckins(store, data.checkins);
    const lesson = heldOut
      ? divide(checkins, heldOut.protocol, heldOut.split).lesson
      : wholeLesson(checkins);
    const sources = await loadSources(store, checkins, { embeddings });
    const course: Course = { ...order, checkins, lesson, sources };

    const network = await fitNetwork(
      [...trainingLists(course)],
      seeded('network', seed),
      (done, total) => {
        report({ done, total, unit: 'steps' });
        return yieldToEvents();
      },
    );

    const ranker: StoredRanker = {
      network: await putJsonObject(store, 'network', network),
      embeddings,
    };
    if (usesLbpr) {
      const { values, shape } = fitCategories(course, lesson.moves);
      const vector = fixedLists({ values, width: shape.dimensions });
      ranker.factors = await putTable(store, 'factors', { vector });
    }
    return { ranker, seconds: (performance.now() - start) / 1000 };
  });
}
