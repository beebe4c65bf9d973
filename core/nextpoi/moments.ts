/** The time in a question to the recommender. */
import { InputError } from '../errors.js';
import { modulo, type Moment, momentOf, type Visit, WEEK_HOURS } from './checkins.js';

const STAY_HOURS = 1;
const LONGEST_STAY_HOURS = 12;
const LONGEST_GAP_HOURS = 4 * WEEK_HOURS;
const ISO_TIME = /^(\d{4}-\d\d-\d\d)[T ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?) ?(Z|[+-]\d\d:?\d\d)?$/i;

const later = ({ time, clock }: Moment, hours: number): Moment => ({
  time: time + hours,
  clock: modulo(clock + hours, WEEK_HOURS),
});

/** `offset` is the user's latest, which serves unless the text has its own. */
export function parseMoment(at: string | Date, offset: number): Moment {
  const text = at instanceof Date ? (at.toJSON() as string | null) : at.trim();
  const [, day, clock, zone = ''] = ISO_TIME.exec(text ?? '') ?? [];
  const [wall, instant] = ['Z', zone.toUpperCase() || 'Z'].map(
    (suffix) => Date.parse(`${day}T${clock}${suffix}`) / 1000,
  );
  if (Number.isNaN(instant) || !new Date(1000 * wall).toISOString().startsWith(day)) {
    throw new InputError(`"${String(at)}" is not a time such as 2024-05-17T18:30.`);
  }
  if (!zone) return momentOf(wall - 60 * offset, offset);
  return momentOf(instant, /z/i.test(zone) ? offset : (wall - instant) / 60);
}

/**
 * The same hour of the same weekday, soon after the latest check-in. The model knows nothing of
 * what happened since, so a date far from it would only make every habit look abandoned.
 */
export function broughtNear(at: Moment, latest: Moment): Moment {
  const gap = at.time - latest.time;
  if (gap >= 0 && gap <= LONGEST_GAP_HOURS) return at;
  return { clock: at.clock, time: latest.time + modulo(gap, WEEK_HOURS) };
}

/**
 * The check-in that a question implies by placing its user at a POI: their latest, if that can be
 * it. Otherwise one shortly before the next visit or, with no time for that, at their usual hour.
 */
export function arrivalAt(
  poi: number,
  visits: readonly Visit[],
  latest: Moment,
  at?: Moment,
): Visit {
  const own = visits.findLast((visit) => visit.poi === poi);
  const gap = at ? at.time - latest.time : 0;
  if (own && own === visits.at(-1) && gap <= LONGEST_STAY_HOURS) return own;
  if (at) return { poi, ...later(at, -Math.min(STAY_HOURS, gap)) };
  return { poi, ...later(latest, own ? modulo(own.clock - latest.clock, 24) : STAY_HOURS) };
}
