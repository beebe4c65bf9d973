import { InputError } from '../errors.js';
import { openStore } from '../store/store.js';
import { type Checkins, getCheckins, type Situation, visitAt } from './checkins.js';
import { NONE } from './factors.js';
import { History } from './history.js';
import { type Scores, topOf, without } from './method.js';
import { findModel, loadRanker, type PublishedModel } from './model.js';
import { arrivalAt, broughtNear, parseMoment } from './moments.js';
import type { Ranker } from './ranker/predict.js';

export interface Question {
  user: string;
  /** Where the user is; by default at their latest check-in. */
  from?: string;
  /** When the next visit takes place. ISO 8601 text with no zone is the user's local time. */
  at?: string | Date;
  /** Only POIs that the user has never visited. */
  newOnly?: boolean;
  count?: number;
}

export interface RecommendedPoi {
  rank: number;
  poi_id: string;
  category: string;
  lat: number;
  lon: number;
  /** The chance that it comes next; with `newOnly`, given that a new one does. */
  score: number;
  is_new: boolean;
}

export interface Recommendation {
  user: string;
  from: string | null;
  categories: { rank: number; category: string; score: number }[];
  pois: RecommendedPoi[];
  notes: string[];
}

/** A published model, loaded. It needs neither Temporal nor TensorFlow. */
export class Recommender {
  private readonly history: History;
  private readonly userIndex: Map<string, number>;
  private readonly poiIndex: Map<string, number>;
  private readonly latestRows: Int32Array;

  private constructor(
    readonly model: PublishedModel,
    private readonly checkins: Checkins,
    private readonly rankers: Record<keyof PublishedModel['rankers'], Ranker>,
  ) {
    this.history = new History(checkins);
    this.userIndex = new Map(checkins.users.map((id, index) => [id, index]));
    this.poiIndex = new Map(checkins.pois.map(({ id }, index) => [id, index]));
    this.latestRows = new Int32Array(checkins.users.length);
    checkins.rows.user.forEach((user, row) => {
      this.history.add(user, visitAt(checkins, row));
      this.latestRows[user] = row;
    });
  }

  /** `name` may be left out when the store holds one next-POI model. */
  static async open(address: { store: string; name?: string }): Promise<Recommender> {
    const store = await openStore(address.store);
    const model = await findModel(store, address.name);
    const checkins = await getCheckins(store, model.checkins);
    return new Recommender(model, checkins, {
      untimed: await loadRanker(store, checkins, model.rankers.untimed),
      timed: await loadRanker(store, checkins, model.rankers.timed),
    });
  }

  get users(): readonly string[] {
    return this.checkins.users;
  }

  recommend(question: Question): Recommendation {
    const { newOnly, count = 10 } = question;
    if (!Number.isInteger(count) || count < 1) throw new InputError(`${count} is not a count.`);
    const { pois, categories } = this.checkins;
    const notes: string[] = [];
    const user = this.userIndex.get(question.user) ?? NONE;
    const poi = question.from === undefined ? undefined : this.poiIndex.get(question.from);
    if (user === NONE) notes.push(`User ${question.user} is unknown, so no habits are used.`);
    if (question.from !== undefined && poi === undefined)
      notes.push(`POI ${question.from} is unknown, so it is ignored.`);

    const situation = this.situationOf(user, poi, question.at);
    const scores = situation
      ? this.rankers[situation.at ? 'timed' : 'untimed'](situation, this.history)
      : this.popularity();
    const visited = new Set(this.history.visitedBy(user));
    if (situation) visited.add(situation.from.poi);
    const chances = newOnly ? without(scores.poi, visited) : scores.poi;
    const total = chances.reduce((sum, chance) => sum + Math.max(0, chance), 0);

    return {
      user: question.user,
      from: situation ? pois[situation.from.poi].id : null,
      categories: topOf(scores.category, count).map((index, i) => ({
        rank: i + 1,
        category: categories[index],
        score: scores.category[index],
      })),
      pois: topOf(chances, count).map((index, i) => ({
        rank: i + 1,
        poi_id: pois[index].id,
        category: pois[index].categories.map((category) => categories[category]).join('|'),
        lat: pois[index].lat,
        lon: pois[index].lon,
        score: chances[index] / total,
        is_new: !visited.has(index),
      })),
      notes,
    };
  }

  private situationOf(user: number, poi?: number, time?: string | Date): Situation | undefined {
    const { rows } = this.checkins;
    const row = user === NONE ? rows.user.length - 1 : this.latestRows[user];
    const latest = visitAt(this.checkins, row);
    const at = time === undefined ? time : broughtNear(parseMoment(time, rows.offset[row]), latest);
    if (poi === undefined) return user === NONE ? undefined : { user, from: latest, at };
    return { user, from: arrivalAt(poi, this.history.visitsOf(user), latest, at), at };
  }

  /** Shares of all first visits, which is what a stranger's will be. */
  private popularity(): Required<Scores> {
    const [poi, category] = [this.history.pois, this.history.categories].map((tallies) => {
      const total = tallies.reduce((sum, { firstVisits }) => sum + firstVisits, 0);
      return Float64Array.from(tallies, ({ firstVisits }) => firstVisits / total);
    });
    return { poi, category };
  }
}
