import { isDeepStrictEqual } from 'node:util';
import { InputError } from '../../core/errors.js';
import type { Model, Recipe } from '../../core/learn/model.js';
import { recipeOf } from '../../core/settings/recipe.js';
import { getPorts } from '../../core/siting/ports.js';
import type { Part } from '../../core/store/arrow.js';
import type { Manifest } from '../../core/store/manifest.js';
import { getJsonObject, putJsonObject } from '../../core/store/objects.js';
import { Snapshot } from '../../core/store/snapshot.js';
import { STUDIES } from '../../core/studies/catalogue.js';
import { ENOUGH, renderCohort } from '../../core/studies/cohort.js';
import type { StudySettings } from '../../core/studies/settings.js';
import type { Trial } from '../../core/studies/study.js';
import type { Pieces } from '../types.js';

export interface Design {
  snapshot: string;
  /** The region's windows, to train on. */
  pieces: Pieces;
  /** The windows to embed. */
  cohort: Pieces;
  ports?: Part;
  /** A trial with the recipe of the region's own model has that `model`. */
  trials: (Trial & { model?: Model })[];
  notes: string[];
}

function trialsOf(settings: StudySettings, { model }: Pick<Manifest, 'model'>): Design['trials'] {
  const study = STUDIES[settings.study];
  const profile = settings.profile ?? model?.recipe.profile ?? 'fast';
  const inherited: Partial<Recipe> = model?.recipe.profile === profile ? model.recipe : {};
  const trials = study
    .trials(recipeOf({ seed: 0, ...inherited, ...settings, profile, tiles: false }))
    .map((trial) => {
      const recipe = recipeOf(trial.recipe);
      return { ...trial, recipe, ...(isDeepStrictEqual(recipe, model?.recipe) && { model }) };
    });
  if (settings.only === undefined) return trials;

  if (!study.isComparison)
    throw new InputError(`--only: the ${settings.study} study needs all its models.`);
  const names = trials.map(({ name }) => name);
  const wanted = settings.only.split(',').map((name) => name.trim().toLowerCase());
  const unknown = wanted.find((name) => !names.includes(name));
  if (unknown === undefined) return trials.filter(({ name }) => wanted.includes(name));
  throw new InputError(`--only: there is no model "${unknown}". Choose among ${names.join(', ')}.`);
}

/** Checks that the region has what the study needs, before anything is trained. */
export async function designStudy(settings: StudySettings): Promise<Design> {
  const { store, manifest } = await Snapshot.open(settings);
  const study = STUDIES[settings.study];
  if (!manifest.pieces)
    throw new InputError(
      `${settings.name} has no windows yet. Use \`esle run\`, at least --until render.`,
    );
  const trials = trialsOf(settings, manifest);

  const portsPart = study.ports && manifest.tables.ports?.[0];
  const ports = await getPorts(store, portsPart);
  const suited = study.ports ? ports.filter(study.ports.suit).length : Infinity;
  if (suited < ENOUGH) {
    throw new InputError(
      `The ${settings.study} study needs ${ENOUGH} ports, and ${settings.name} has ${suited} that it can use. ${study.ports?.lack}.`,
    );
  }

  // The cohort's pictures are drawn, so a model must not learn from a tile server's.
  const pieces = (await getJsonObject(store, manifest.pieces)).map((piece) =>
    manifest.settings.tiles ? { ...piece, pictures: undefined } : piece,
  );
  const { cohort, notes } = await renderCohort(store, pieces, study, ports, settings);
  return {
    snapshot: manifest.id,
    pieces: await putJsonObject(store, 'pieces', pieces),
    cohort: await putJsonObject(store, 'pieces', cohort),
    ports: portsPart,
    trials,
    notes,
  };
}
