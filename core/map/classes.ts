/** What esle reads of OpenStreetMap. The kept tags, the counts and the layers all derive from here. */
import type { Shape } from './geometry.js';

export type Tags = Record<string, string>;
export type ElementType = 'node' | 'way' | 'relation';

type Values = readonly string[] | { except: readonly string[] };

export interface Kind {
  name: string;
  /** An element matches when any one of these keys has one of its values. */
  tags: Record<string, Values>;
  only?: 'node' | 'way';
  /** A closed way of a `line` kind is a loop, not an area. A `point` kind is drawn as a dot. */
  form: Shape;
}

const ANY: Values = { except: [] };
const ANY_BUT_NO: Values = { except: ['no'] };
const MOTORWAYS = ['motorway', 'motorway_link', 'trunk', 'trunk_link'];
const TRAILS = ['path', 'track', 'bridleway'];
const FOOD = ['restaurant', 'cafe', 'fast_food', 'pub', 'bar', 'food_court', 'ice_cream'];
const SCHOOLS = ['school', 'kindergarten', 'college', 'university', 'library'];

const area = (name: string, tags: Kind['tags']): Kind => ({ name, tags, form: 'area' });
const line = (name: string, tags: Kind['tags']): Kind => ({ name, tags, form: 'line' });
const point = (name: string, tags: Kind['tags']): Kind => ({ name, tags, form: 'point' });
const street = (name: string, highway: Values): Kind => ({
  ...line(name, { highway }),
  only: 'way',
});

/** The paper's 14 classes, in its order. */
export const CLASSES: readonly Kind[] = [
  area('building', { building: ANY_BUT_NO }),
  street('highway', MOTORWAYS),
  area('peak', { natural: ['peak'] }),
  area('water', { natural: ['water'] }),
  line('river', { waterway: ['river', 'stream', 'canal', 'drain', 'ditch'] }),
  line('railway', {
    railway: ['rail', 'light_rail', 'subway', 'tram', 'monorail', 'narrow_gauge'],
  }),
  area('rail_station', { railway: ['station', 'halt'] }),
  area('park', { leisure: ['park'] }),
  area('playground', { leisure: ['playground'] }),
  street('road', { except: [...MOTORWAYS, ...TRAILS] }),
  area('airport', { aeroway: ANY }),
  street('trail', TRAILS),
  area('farmland', { landuse: ['farmland'] }),
  area('grassland', { natural: ['grassland'], landuse: ['meadow'] }),
];

/** The classes, then what else tells one block of a city from the next. At most 31: see kindsOf. */
export const KINDS: readonly Kind[] = [
  ...CLASSES,
  street('main_road', ['primary', 'secondary', 'tertiary']),
  street('footway', ['footway', 'pedestrian', 'steps']),
  street('cycleway', ['cycleway']),
  area('woodland', { landuse: ['forest'], natural: ['wood'] }),
  area('housing', { landuse: ['residential'] }),
  area('commerce', { landuse: ['commercial', 'retail'] }),
  area('industry', { landuse: ['industrial'] }),
  area('school', { amenity: SCHOOLS }),
  area('parking', { amenity: ['parking'] }),
  point('food', { amenity: FOOD }),
  point('amenity', { amenity: { except: [...FOOD, ...SCHOOLS, 'parking', 'no'] } }),
  point('shop', { shop: ANY_BUT_NO }),
  point('destination', { tourism: ANY_BUT_NO, office: ANY_BUT_NO }),
  {
    ...point('transit_stop', { highway: ['bus_stop'], railway: ['tram_stop', 'subway_entrance'] }),
    only: 'node',
  },
  { ...line('sea', { natural: ['coastline'] }), only: 'way' },
];

/** The keys that can make an element worth keeping. */
export const KEYS: ReadonlySet<string> = new Set(KINDS.flatMap(({ tags }) => Object.keys(tags)));

export function kindIndex(name: string): number {
  const index = KINDS.findIndex((kind) => kind.name === name);
  if (index < 0) throw new Error(`no kind is named ${name}`);
  return index;
}

function matches(kind: Kind, key: string, value: string): boolean {
  if (!Object.hasOwn(kind.tags, key)) return false;
  const values = kind.tags[key];
  return 'except' in values ? !values.except.includes(value) : values.includes(value);
}

/** The kinds that one tag gives an element. */
export function kindsTagged(type: ElementType, key: string, value: string): Kind[] {
  return KINDS.filter((kind) => (kind.only ?? type) === type && matches(kind, key, value));
}

/** One bit for each of KINDS that a stored feature belongs to. */
export function kindsOf(tags: Tags, shape: Shape): number {
  // A relation's tags of way-only kinds were never stored, so the shape tells enough.
  const type = shape === 'point' ? 'node' : 'way';
  let bits = 0;
  for (const [key, value] of Object.entries(tags)) {
    for (const kind of kindsTagged(type, key, value)) bits |= 1 << KINDS.indexOf(kind);
  }
  return bits;
}
