/**
 * Reads what Overpass sent with status 200.
 *
 * The status says little: it goes out before the query runs. The body may be a web page, may stop
 * short, or may be sound JSON with half of the elements and a remark. Only a whole reply is stored.
 */
import { gunzipSync, gzipSync } from 'node:zlib';
import { covers, type LatLon, toUnits } from '../../core/map/box.js';
import type { ElementType, Tags } from '../../core/map/classes.js';
import { boundsOf, type Path, vertexAt } from '../../core/map/geometry.js';
import { getObject, type ObjectKey, putObject } from '../../core/store/objects.js';
import { openStore, type Store } from '../../core/store/store.js';
import type { MemberWay } from '../osm/harvest.js';
import { matters, type Tag } from '../osm/selection.js';
import { type Block, interiorOf } from './blocks.js';
import { MAX_ELEMENTS } from './query.js';

type Line = (LatLon | null)[];

interface SentElement extends LatLon {
  type: string;
  id: number;
  tags?: Partial<Tags>;
  nodes?: number[];
  geometry?: Line;
  members?: { type: string; ref: number; role: string; geometry?: Line }[];
}

interface Envelope {
  osm3s?: { timestamp_osm_base?: string };
  elements?: SentElement[];
  remark?: string;
}

/** An element as it is stored. A node is one stretch of one vertex, and a way its own member. */
export interface Element {
  type: ElementType;
  id: number;
  tags: Tags;
  ways: MemberWay[];
  /** How many nodes a way should have. */
  nodes?: number;
}

export interface StoredReply {
  /** The elements that no other block can have, and those that it may. */
  own: ObjectKey;
  shared: ObjectKey;
  /** Absent when the server keeps no versions, so that edits cannot be told. */
  fingerprint?: string;
}

/** What the server says is wrong. */
export interface Complaint {
  kind: 'complaint';
  text: string;
}

export type Reading =
  | Complaint
  | { kind: 'truncated' | 'crowded' }
  | { kind: 'unchanged'; timestamp?: string }
  | { kind: 'stored'; timestamp?: string; reply: StoredReply };

/** The error messages of an Overpass web page, or else the start of its text. */
export function complaintIn(page: string): string {
  const text = page
    .slice(0, 20_000)
    .replace(/<\/p>/g, '\0')
    .replace(/<[^<>]*>/g, ' ');
  const errors = [...text.matchAll(/Error\s*: ([^\0]*)/g)].map(([, error]) => error);
  return (errors.join(' ') || text).replace(/[\s\p{Cc}]+/gu, ' ').trim();
}

function stretchesOf(line: Line = []): Path[] {
  const stretches: number[][] = [[]];
  for (const vertex of line) {
    if (vertex) stretches[stretches.length - 1].push(...vertexAt(vertex));
    else stretches.push([]);
  }
  return stretches.filter(({ length }) => length >= 4);
}

function elementOf(sent: SentElement, portTag?: Tag): Element {
  const { id, geometry, members = [] } = sent;
  const type = sent.type as ElementType;
  const tags = Object.fromEntries(
    Object.entries(sent.tags ?? {}).filter(
      ([key]) => matters(key, portTag) || (portTag && key === 'name'),
    ),
  ) as Tags;
  if (type !== 'relation') {
    const stretches = type === 'node' ? [vertexAt(sent)] : stretchesOf(geometry);
    const nodes = (sent.nodes ?? geometry)?.length;
    return { type, id, tags, ways: [{ stretches, isInner: false }], nodes };
  }
  // A way that is listed twice would otherwise enclose itself.
  const distinct = new Map(members.filter(({ type }) => type === 'way').map((m) => [m.ref, m]));
  const ways = [...distinct.values()].map(({ geometry, role }) => ({
    stretches: stretchesOf(geometry),
    isInner: role === 'inner',
  }));
  return { type, id, tags, ways };
}

const putElements = (store: Store, elements: Element[]): Promise<ObjectKey> =>
  putObject(store, 'reply', 'gz', gzipSync(JSON.stringify(elements), { level: 1 }));

export async function getElements(store: Store, key: ObjectKey): Promise<Element[]> {
  return JSON.parse(gunzipSync(await getObject(store, key)).toString()) as Element[];
}

function parse(text: string): Envelope | undefined {
  try {
    return JSON.parse(text) as Envelope;
  } catch {
    return undefined;
  }
}

export async function storeReply(input: {
  store: string;
  body: Uint8Array;
  block: Block;
  portTag?: Tag;
  known?: string;
}): Promise<Reading> {
  const text = new TextDecoder().decode(input.body);
  if (!/^\s*(\{|$)/.test(text)) return { kind: 'complaint', text: complaintIn(text) };
  const envelope = parse(text);
  if (!envelope) return { kind: 'truncated' };
  const { osm3s, elements: sent, remark } = envelope;
  if (remark && !remark.startsWith('runtime remark')) return { kind: 'complaint', text: remark };
  if (!Array.isArray(sent)) return { kind: 'complaint', text: 'JSON with no list of elements' };

  const timestamp = osm3s?.timestamp_osm_base;
  const summary = sent.find(({ type }) => type === 'summary')?.tags;
  const found = sent.filter(({ type }) => ['node', 'way', 'relation'].includes(type));
  const expected = Number(summary?.elements ?? found.length);
  if (input.known && summary?.fingerprint === input.known) return { kind: 'unchanged', timestamp };
  if (found.length !== expected) return { kind: expected > MAX_ELEMENTS ? 'crowded' : 'truncated' };

  const interior = toUnits(interiorOf(input.block));
  const own: Element[] = [];
  const shared: Element[] = [];
  for (const element of found.map((each) => elementOf(each, input.portTag))) {
    const paths = element.ways.flatMap(({ stretches }) => stretches);
    (paths.length > 0 && covers(interior, boundsOf(paths)) ? own : shared).push(element);
  }
  const store = await openStore(input.store);
  const reply = {
    own: await putElements(store, own),
    shared: await putElements(store, shared),
    // An element with no version makes the last part "NaN".
    fingerprint: summary?.fingerprint?.match(/^\d+\/\d+\/\d+$/)?.[0],
  };
  return { kind: 'stored', timestamp, reply };
}
