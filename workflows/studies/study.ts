import type { StudyRecord } from '../../core/studies/record.js';
import type { Model, Recipe } from '../../core/learn/model.js';
import type { StudySettings } from '../../core/studies/settings.js';
import { train } from '../embedding.js';
import { on } from '../queues.js';
import { Stages } from '../stages.js';

/** One of the paper's experiments. Its models train side by side, one on each free device. */
export async function study(settings: StudySettings): Promise<StudyRecord> {
  const { store, device } = settings;
  const stages = new Stages();
  const design = await stages.run('design', () =>
    on('cpu', 'Choose the models and the windows').designStudy(settings),
  );

  const started = new Map<string, Promise<Model>>();
  const trainOnce = (name: string, recipe: Recipe): Promise<Model> => {
    const key = JSON.stringify(recipe);
    const model =
      started.get(key) ??
      train(settings, design.pieces, { recipe, generation: 0 }, `Train ${name}`);
    started.set(key, model);
    return model;
  };
  const models = await stages.run('train', () =>
    Promise.all(
      design.trials.map(async ({ name, recipe, model }) => model ?? trainOnce(name, recipe)),
    ),
  );

  const trials = await stages.run('embed', () =>
    Promise.all(
      design.trials.map(async ({ name, isTurned }, i) => {
        const { recipe, weights } = models[i];
        const pieces = await on('gpu', `Embed with ${name}`).embed({
          store,
          device,
          batch: design.cohort,
          recipe,
          weights,
          isTurned,
        });
        return { name, model: models[i], pieces };
      }),
    ),
  );
  return stages.run('conclude', () =>
    on('cpu', 'Make the tables and plots').concludeStudy({ settings, design, trials }),
  );
}
