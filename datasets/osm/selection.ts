/** Decides from an element's tags what of it is kept. */
import { type ElementType, KEYS, kindsTagged, type Tags } from '../../core/map/classes.js';
import { OSM_TAG_PREFIX } from '../../core/settings.js';

export interface Tag {
  key: string;
  value: string;
}

/** Kept tags in the shard's spelling, each absent when there are none. */
export interface Selection {
  isPort: boolean;
  isCoastline: boolean;
  tags?: string;
  /** A closed way can be both: a park, say, and the footway around it. */
  areaTags?: string;
  loopTags?: string;
}

/** What siting predicts. An element with this tag, or the user's port tag, is dropped whole. */
const BIKE_SHARE: Tag = { key: 'amenity', value: 'bicycle_rental' };

export function portTagOf(ports?: string): Tag | undefined {
  if (!ports?.startsWith(OSM_TAG_PREFIX)) return undefined;
  const [key, ...value] = ports.slice(OSM_TAG_PREFIX.length).split('=');
  return { key, value: value.join('=') };
}

function carries(tags: Tags, { key, value }: Tag): boolean {
  if (!Object.hasOwn(tags, key)) return false;
  return value === '*' || tags[key].split(';').some((item) => item.trim() === value);
}

function spell(tags: [string, string][]): string | undefined {
  return tags.length > 0 ? JSON.stringify(Object.fromEntries(tags)) : undefined;
}

/** Whether `select` looks at the key. */
export function matters(key: string, portTag?: Tag): boolean {
  return KEYS.has(key) || key === 'area' || key === 'type' || key === portTag?.key;
}

export function select(type: ElementType, tags: Tags, portTag?: Tag): Selection | undefined {
  if (type === 'relation' && tags.type !== 'multipolygon') return undefined;
  if (portTag && carries(tags, portTag)) return { isPort: true, isCoastline: false };
  if (carries(tags, BIKE_SHARE)) return undefined;

  const kept = Object.entries(tags)
    .filter(([key, value]) => KEYS.has(key) && kindsTagged(type, key, value).length > 0)
    .sort(([a], [b]) => (a < b ? -1 : 1));
  if (kept.length === 0) return undefined;

  const makesArea = ([key, value]: [string, string]): boolean => {
    if (value === 'coastline' || tags.area === 'no') return false;
    return tags.area === 'yes' || kindsTagged(type, key, value).some(({ form }) => form !== 'line');
  };
  return {
    isPort: false,
    isCoastline: type === 'way' && tags.natural === 'coastline',
    tags: spell(kept),
    areaTags: spell(kept.filter(makesArea)),
    loopTags: spell(kept.filter((tag) => !makesArea(tag))),
  };
}
