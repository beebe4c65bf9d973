/**
 * The one query that esle sends. The server always answers with a summary of the block, and adds
 * the elements unless there are too many, or the summary is the one that we already know.
 */
import { type Box, centreOf, wrapped } from '../../core/map/box.js';
import { KEYS, KINDS } from '../../core/map/classes.js';
import type { Tag } from '../osm/selection.js';

/** About 100 MB of JSON. Counting first spares both sides a reply that would be thrown away. */
export const MAX_ELEMENTS = 120_000;

/** What a server can be set up without. A query that asks for it fails. */
export interface Lacks {
  /** It cannot say which areas lie around a point. */
  areas?: boolean;
  /** It keeps no versions, so edits cannot be told. */
  metadata?: boolean;
}

export interface Question {
  box: Box;
  portTag?: Tag;
  timeoutSeconds: number;
  lacks: Lacks;
  /** The fingerprint of the elements that we hold. */
  known?: string;
}

/** What the server's complaint shows it to lack. */
export function lackIn(complaint: string): keyof Lacks | undefined {
  if (/no meta files|No such file.*_meta\./.test(complaint)) return 'metadata';
  return /(No such file|refused).*(osm3s\S*_areas|area_blocks)/.test(complaint)
    ? 'areas'
    : undefined;
}

/** JSON's escapes are also Overpass QL's. */
const quoted = (text: string): string => JSON.stringify(text);

/** The tag filters that between them match every element of the type that `select` could keep. */
export function filtersFor(type: 'node' | 'way', portTag?: Tag): string[] {
  const filters = [...KEYS].map((key) => {
    const wanted = KINDS.filter(({ tags, only = type }) => only === type && key in tags).map(
      ({ tags }) => tags[key],
    );
    const listed = wanted.flatMap((values) => ('except' in values ? [] : values));
    const isOpen = wanted.some((values) => 'except' in values);
    return isOpen ? `[${quoted(key)}]` : `[${quoted(key)}~"^(${listed.join('|')})$"]`;
  });
  return [...new Set([...filters, ...(portTag ? [`[${quoted(portTag.key)}]`] : [])])];
}

/** Any edit raises a version, and a moved node is one of the parts. Deletions change count and ids. */
const FINGERPRINT = [
  'parts.count(nodes) + parts.count(ways) + parts.count(relations)',
  'parts.sum(id())',
  'parts.sum(version())',
].join(' + "/" + ');

export function queryFor({ box, portTag, timeoutSeconds, lacks, known = '' }: Question): string {
  const degrees = (...values: number[]): string => values.map((n) => n.toFixed(7)).join(',');
  const within = degrees(box.south, wrapped(box.west), box.north, wrapped(box.east));
  const { lat, lon } = centreOf(box);
  // A box finds only what touches it, and so misses an area that encloses it.
  const enclosing = !lacks.areas
    ? `is_in(${degrees(lat, wrapped(lon))})->.around; way(pivot.around); rel(pivot.around)[type=multipolygon];`
    : '';
  const output = lacks.metadata
    ? ['out;', '.found out geom qt;']
    : [
        '(.found; .found >;)->.parts;',
        `make summary elements=found.count(nwr), fingerprint=${FINGERPRINT}; out;`,
        `if (u(t["fingerprint"]) != ${quoted(known)}) { .found out geom qt; }`,
      ];
  return [
    `[out:json][timeout:${timeoutSeconds}];`,
    `(rel[type=multipolygon](${within}); ${enclosing})->.shapes;`,
    '(',
    ...filtersFor('node', portTag).map((filter) => `node${filter}(${within});`),
    ...filtersFor('way', portTag).map((filter) => `way${filter}(${within}); wr.shapes${filter};`),
    ')->.found;',
    'make summary elements=found.count(nwr);',
    `if (u(t["elements"]) <= ${MAX_ELEMENTS}) {`,
    ...output,
    '} else { out; }',
  ].join('\n');
}
