/** What the network sees of a situation and of each candidate, all of it from the past. */
import { dot } from '../../vectors.js';
import { type Matrix, rowOf } from '../../store/arrow.js';
import { Atlas } from '../atlas.js';
import {
  type Catalogue,
  hourOf,
  isWeekend,
  type Moment,
  type Situation,
  type Visit,
} from '../checkins.js';
import type { Tensor } from '../factors.js';
import type { History, Tally } from '../history.js';
import { categoryWeights, weightOf } from '../lbpr.js';
import { type Candidates, candidatesOf } from './candidates.js';
import {
  ALL,
  CATEGORY_VOTES,
  FADED,
  type Habits,
  habitsOf,
  logHours,
  VISITS_REMEMBERED,
  votesByCategory,
} from './habits.js';

/** What features are made from, besides the history. */
export interface Sources {
  catalogue: Catalogue;
  atlas: Atlas;
  /** LBPR, fitted on earlier moves. */
  tensor?: Tensor;
  /** For each POI a unit vector, or zeros where the map has none. */
  embeddings?: Matrix;
}

const LONG_AGO_HOURS = 365 * 24;

const logVotes = (votes: number): number => (votes === 0 ? 0 : Math.log(1 + 20 * votes));
const logKm = (km: number): number => Math.log(0.03 + km);
const logSince = (hours: number): number => logHours(Math.min(hours, LONG_AGO_HOURS));

function clockFace(moment: Moment): number[] {
  const angle = (2 * Math.PI * moment.clock) / 24;
  return [Math.sin(angle), Math.cos(angle), +isWeekend(moment)];
}

/** How much busier than usual the three hours around this one are. */
function rush({ byHour, visits }: Tally, hour: number): number {
  const around = byHour[(hour + 23) % 24] + byHour[hour % 24] + byHour[(hour + 1) % 24];
  return Math.log((8 * around + 4) / (visits + 4));
}

export class Features {
  readonly candidates: Candidates;
  /** LBPR's w. */
  readonly weights?: Float64Array;
  private readonly visits: Visit[];
  private readonly habits: Habits;
  private readonly categoryVotes: Map<number, number[]>;
  /** The mean embedding of the user's haunts. */
  private readonly taste?: Float32Array;

  constructor(
    private readonly sources: Sources,
    private readonly history: History,
    private readonly situation: Situation,
  ) {
    const { catalogue, atlas, tensor, embeddings } = sources;
    const { user, from } = situation;
    this.visits = history.visitsOf(user).slice(-VISITS_REMEMBERED);
    const latest = this.visits.at(-1);
    if (latest?.poi !== from.poi || latest.time !== from.time) this.visits.push(from);

    this.habits = habitsOf(this.visits, situation, catalogue.pois, atlas);
    this.categoryVotes = votesByCategory(this.habits, catalogue.pois);
    this.candidates = candidatesOf(this.habits, from.poi, history, atlas);
    this.weights = tensor && categoryWeights(tensor, catalogue, situation);
    if (!embeddings) return;
    const taste = (this.taste = new Float32Array(embeddings.width));
    for (const { poi, votes } of this.candidates.haunts) {
      const share = votes[FADED] / this.habits.totals[FADED];
      rowOf(embeddings, poi).forEach((value, i) => (taste[i] += share * value));
    }
  }

  /** What is the same for all candidates. */
  ofSituation(): number[] {
    const { visits, habits } = this;
    const { from, at } = this.situation;
    const before = visits.at(-2) ?? from;
    const here = this.history.pois[from.poi];
    const repeats = visits.filter(({ poi }, i) => i > 0 && poi === visits[i - 1].poi).length;
    const fresh = [...habits.places.values()].filter(({ first }) => first >= visits.length - 10);
    return [
      ...habits.totals.map(logVotes),
      Math.log(habits.places.size),
      repeats / visits.length,
      fresh.length,
      logVotes(habits.places.get(from.poi)?.votes[ALL] ?? 0),
      logSince(from.time - before.time),
      logKm(this.sources.atlas.km(from.poi, before.poi)),
      logKm(this.sources.atlas.km(from.poi, this.candidates.haunts[0].poi)),
      Math.log1p(here.visits),
      Math.log1p(here.firstVisits),
      ...clockFace(from),
      ...(at ? [logSince(at.time - from.time), ...clockFace(at)] : []),
    ];
  }

  /** Appends the candidate's features to `row`. */
  describe(poi: number, row: number[]): void {
    this.addHabits(poi, row);
    this.addDistances(poi, row);
    this.addCrowd(poi, row);

    const { catalogue, embeddings } = this.sources;
    if (this.weights) {
      row.push(Math.log(1e-6 + weightOf(this.weights, catalogue.pois[poi].categories)));
    }
    if (embeddings && this.taste) {
      const vector = rowOf(embeddings, poi);
      const current = rowOf(embeddings, this.situation.from.poi);
      row.push(dot(vector, vector), dot(vector, current), dot(vector, this.taste));
    }
  }

  private addHabits(poi: number, row: number[]): void {
    const { visits, habits } = this;
    const { from, at } = this.situation;
    const place = habits.places.get(poi);
    for (let k = 0; k < habits.totals.length; k++) row.push(place ? logVotes(place.votes[k]) : 0);
    for (let k = 0; k < CATEGORY_VOTES.length; k++) {
      let votes = 0;
      for (const category of this.sources.catalogue.pois[poi].categories) {
        votes += this.categoryVotes.get(category)?.[k] ?? 0;
      }
      row.push(logVotes(votes));
    }

    const now = (at ?? from).time;
    const since = (index?: number): number =>
      logSince(index === undefined ? Infinity : now - visits[index].time);
    const steps = place ? visits.length - place.last : VISITS_REMEMBERED;
    row.push(+!place, +(steps === 1), +(steps === 2), Math.log(steps));
    row.push(since(place?.last), since(place?.lastButOne), since(place?.first));
  }

  private addDistances(poi: number, row: number[]): void {
    const { atlas } = this.sources;
    const { from } = this.situation;
    const { haunts } = this.candidates;
    let nearness = 0;
    for (const haunt of haunts) {
      if (haunt.poi !== poi) nearness += haunt.votes[FADED] / (0.1 + atlas.km(haunt.poi, poi));
    }
    row.push(
      logKm(atlas.km(from.poi, poi)),
      logKm(atlas.km((this.visits.at(-2) ?? from).poi, poi)),
      logKm(atlas.km(haunts[0].poi, poi)),
      Math.log(0.01 + nearness / this.habits.totals[FADED]),
    );
  }

  private addCrowd(poi: number, row: number[]): void {
    const { history } = this;
    const { pois } = this.sources.catalogue;
    const { from, at } = this.situation;
    const there = history.pois[poi];
    const [category] = pois[poi].categories;
    const kind = history.categories[category];
    const kindLeft = history.categories[pois[from.poi].categories[0]];
    const hour = at ? hourOf(at) : hourOf(from) + 2;
    row.push(
      Math.log1p(there.visits),
      Math.log1p(there.firstVisits),
      Math.log1p(there.trendAt(from.time)),
      logSince(from.time - there.latest),
      logVotes(history.pois[from.poi].next.get(poi) ?? 0),
      logVotes(there.next.get(from.poi) ?? 0),
      logVotes(this.candidates.others.get(poi) ?? 0),
      rush(there, hour),
      rush(kind, hour),
      Math.log((kind.firstVisits + 1) / (kind.visits + 2)),
      Math.log(((kindLeft.next.get(category) ?? 0) + 0.1) / (kindLeft.visits + 10)),
      +(kind === kindLeft),
    );
  }
}
