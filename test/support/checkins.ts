import { range } from '../../core/collections.js';
import type { Checkins } from '../../core/nextpoi/checkins.js';
import { below } from '../../core/nextpoi/sgd.js';
import { seeded } from '../../core/random.js';

const CATEGORIES = ['Bar', 'Café', 'Home', 'Office'];
/** Home, office, café, bar. */
const ROUND = [2, 3, 1, 0];
const START = Date.parse('2024-01-01T00:00:00Z') / 1000;

/**
 * People with a daily round of their own four POIs, who go somewhere else one time in eight and
 * take every fourth day off. POI `p` has category `p % 4`. Local time is UTC + 9.
 */
export function commuters({ users = 30, pois = 80, days = 24, seed = 0 } = {}): Checkins {
  const random = seeded(seed);
  const side = Math.ceil(Math.sqrt(pois));
  const visits = range(users)
    .flatMap((user) => {
      const own = ROUND.map((category) => 4 * below(pois / 4, random) + category);
      return range(days)
        .filter((day) => (day + user) % 4 !== 0)
        .flatMap((day) =>
          own.map((poi, stop) => ({
            user,
            poi: random() < 1 / 8 ? below(pois, random) : poi,
            seconds: START + 3600 * (24 * day + 3 * stop) + below(3600, random),
          })),
        );
    })
    .sort((a, b) => a.seconds - b.seconds);
  return {
    users: range(users).map((user) => String(user).padStart(5, '0')),
    categories: CATEGORIES,
    pois: range(pois).map((poi) => ({
      id: `p${String(poi).padStart(5, '0')}`,
      lat: 35.6 + 0.002 * Math.floor(poi / side),
      lon: 139.7 + 0.002 * (poi % side),
      categories: [poi % 4],
    })),
    rows: {
      user: Int32Array.from(visits, ({ user }) => user),
      poi: Int32Array.from(visits, ({ poi }) => poi),
      seconds: Float64Array.from(visits, ({ seconds }) => seconds),
      offset: new Int32Array(visits.length).fill(540),
    },
  };
}

export function csvOf({ users, pois, categories, rows }: Checkins) {
  const lines = [...rows.user].map((user, row) => {
    const poi = pois[rows.poi[row]];
    const names = poi.categories.map((category) => categories[category]).join('|');
    const time = new Date(1000 * rows.seconds[row]).toISOString();
    return [users[user], poi.id, names, poi.lat, poi.lon, time, rows.offset[row]].join();
  });
  return ['user_id,poi_id,category,latitude,longitude,utc_time,tz_offset_min', ...lines].join('\n');
}
