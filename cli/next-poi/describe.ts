import { parseOptions, type TrainingOptions, trainingSchema } from '../../core/nextpoi/settings.js';
import { summariseCheckins } from '../../core/nextpoi/summary.js';
import { readCheckins } from '../../datasets/checkins.js';
import { log } from '../../infra/log.js';
import type { CommonFlags } from '../config.js';
import { formatTable, print } from '../output.js';
import { save } from './files.js';

export async function describe(
  flags: CommonFlags & TrainingOptions & { picture?: string },
): Promise<void> {
  const settings = parseOptions(trainingSchema, flags);
  const { checkins, notes } = await readCheckins(settings.checkins, settings.dateOrder);
  for (const note of notes) log.warn(note);
  const summary = summariseCheckins(checkins);
  if (flags.picture) {
    const { drawTransitions } = await import('../../core/nextpoi/picture.js');
    await save(flags.picture, drawTransitions(summary));
  }

  const { transitions, powerLaw, revisits, ...facts } = summary;
  const law = powerLaw && `${powerLaw.a.toFixed(2)} × km^${powerLaw.k.toFixed(2)}`;
  print(flags.json, summary, () =>
    formatTable([{ ...facts, revisits: revisits.toFixed(3), 'power law': law }]),
  );
}
