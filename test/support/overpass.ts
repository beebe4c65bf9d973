/**
 * A loopback Overpass server, which answers esle's query from a map and misbehaves on request.
 * Like the real one it matches a way by its segments, and knows a multipolygon as an area only by
 * its name.
 */
import type { IncomingMessage, ServerResponse } from 'node:http';
import { text } from 'node:stream/consumers';
import { gzipSync } from 'node:zlib';
import { type Box, toUnits, unwrapped } from '../../core/map/box.js';
import { encloses, isRing, touches, vertexAt } from '../../core/map/geometry.js';
import { assembleArea } from '../../core/map/rings.js';
import { sha256 } from '../../core/store/objects.js';
import { Block } from '../../datasets/osm/pbf-block.js';
import { PbfFile } from '../../datasets/osm/pbf-file.js';
import { serve } from './http.js';
import { OsmMap } from './osm.js';

export function mapOf(file: string) {
  using pbf = new PbfFile(file);
  const { header, blobs } = pbf.index();
  const map = new OsmMap(header.box);
  for (const blob of blobs) {
    pbf.parse(blob, (content) => {
      const block = new Block(content);
      block.eachNode((node) => {
        const { id, x, y } = node;
        map.nodes.push({ id, position: [x / 1e7, y / 1e7], tags: block.tagsOf(node) });
      });
      block.eachWay((way) => {
        map.ways.push({ id: way.id, nodeIds: [...way.nodeIds], tags: block.tagsOf(way) });
      });
      block.eachRelation((relation) => {
        const members = relation.ways.map(({ id, role }): [number, string] => [id, role]);
        map.relations.push({ id: relation.id, members, tags: block.tagsOf(relation) });
      });
    });
  }
  return map;
}

function elementsOf(map: OsmMap) {
  const places = new Map(map.nodes.map(({ id, position: [lon, lat] }) => [id, { lat, lon }]));
  const lines = new Map(
    map.ways.map(({ id, nodeIds }) => [id, nodeIds.map((node) => places.get(node) ?? null)]),
  );
  const pathOf = (way: number) => lines.get(way)?.flatMap((at) => (at ? vertexAt(at) : [])) ?? [];
  return [
    ...map.nodes.map(({ id, tags }) => ({
      json: { type: 'node', id, ...places.get(id), tags },
      parts: [vertexAt(places.get(id)!)],
    })),
    ...map.ways.map(({ id, nodeIds, tags }) => ({
      json: { type: 'way', id, nodes: nodeIds, geometry: lines.get(id), tags },
      parts: [pathOf(id)],
    })),
    ...map.relations
      .filter(({ tags }) => tags.type === 'multipolygon')
      .map(({ id, members, tags }) => ({
        json: {
          ...{ type: 'relation', id, tags },
          members: members.map(([ref, role]) => ({
            type: 'way',
            ref,
            role,
            geometry: lines.get(ref),
          })),
        },
        parts: members.map(([way]) => pathOf(way)).filter(({ length }) => length > 0),
      })),
  ].filter(({ json, parts }) => Object.keys(json.tags).length > 0 && parts[0]?.length);
}

type Element = ReturnType<typeof elementsOf>[number];

function surrounds({ json: { type, tags }, parts }: Element, x: number, y: number) {
  if (type === 'way') return isRing(parts[0]) && encloses(parts, x, y);
  if (type === 'node' || !tags.name) return false;
  const area = assembleArea(
    parts.map((path) => ({ path, isInner: false })),
    true,
  );
  return area.shape === 'area' && encloses(area.parts, x, y);
}

export function boxOf(query: string): Box {
  const [south, west, north, east] = query
    .match(/multipolygon\]\((.*?)\)/)![1]
    .split(',')
    .map(Number);
  return unwrapped({ west, south, east, north });
}

function find(elements: Element[], query: string) {
  const box = boxOf(query);
  const boxes = [box, { ...box, west: box.west - 360, east: box.east - 360 }].map(toUnits);
  const [lat, lon] =
    query
      .match(/is_in\((.*?)\)/)?.[1]
      .split(',')
      .map(Number) ?? [];
  const filters = [...query.matchAll(/^(node|way)\["(.*?)"(?:~"(.*?)")?\]/gm)].map(
    ([, type, key, values = '']) => ({ isNode: type === 'node', key, values: new RegExp(values) }),
  );
  return elements.filter((element) => {
    const { json, parts } = element;
    const isTagged = filters.some(
      ({ isNode, key, values }) =>
        isNode === (json.type === 'node') && key in json.tags && values.test(json.tags[key]),
    );
    if (!isTagged) return false;
    if (boxes.some((each) => touches({ shape: 'line', parts }, each))) return true;
    return lat !== undefined && surrounds(element, ...vertexAt({ lat, lon }));
  });
}

const envelope = (elements: object[], remark?: string) =>
  JSON.stringify({ osm3s: { timestamp_osm_base: '2024-05-06T07:08:09Z' }, elements, remark });
const page = (error: string) => `<html><body><p><strong>Error</strong>: ${error}</p></body></html>`;
const half = <T>(items: T[]) => items.slice(0, items.length / 2);

type Fault = (response: ServerResponse, elements: object[]) => unknown;

export const FAULTS = {
  badQuery: (response) => response.writeHead(400).end(page('line 2: parse error')),
  notAcceptable: (response) => response.writeHead(406).end(),
  noSlot: (response) => response.writeHead(429).end(),
  retryAfter: (response) => response.writeHead(503, { 'retry-after': '1' }).end(),
  noCapacity: (response) => response.writeHead(504).end(),
  webPage: (response) => response.end(page('runtime error: open64: 0 Success /osm3s_osm_base')),
  truncated: (response, elements) => response.end(envelope(elements).slice(0, -20)),
  timedOut: (response, elements) =>
    response.end(envelope(half(elements), 'runtime error: Query timed out in "query" at line 4')),
  outOfMemory: (response) => response.end(envelope([], 'runtime error: Query run out of memory')),
  hang: (response) => response.write('{'),
  reset: (response) => response.socket!.resetAndDestroy(),
  cutGzip: (response, elements) =>
    response
      .writeHead(200, { 'content-encoding': 'gzip' })
      .end(gzipSync(envelope(elements)).subarray(0, 60)),
} satisfies Record<string, Fault>;

export class OverpassServer {
  /** Every query, with the number of elements sent if the reply was sound. */
  readonly log: { query: string; box: Box; headers: IncomingMessage['headers']; sent?: number }[] =
    [];
  mostAtOnce = 0;
  statusReads = 0;
  /** Called for each query. It may hold the reply back, or choose a fault. */
  intercept: (box: Box) => Fault | void | Promise<Fault | void> = () => undefined;
  private elements: Element[] = [];
  private open = 0;

  constructor(
    map: OsmMap,
    private readonly traits = { hasAreas: true, hasVersions: true },
  ) {
    this.load(map);
  }

  load(map: OsmMap) {
    this.elements = elementsOf(map);
  }

  async start() {
    const server = await serve((request, response) => void this.answer(request, response));
    return { ...server, url: `${server.origin}/api/interpreter` };
  }

  private async answer(request: IncomingMessage, response: ServerResponse) {
    if (request.url!.includes('/status')) {
      this.statusReads++;
      return response.end(
        'Rate limit: 2\nSlot available after: 2024-05-06T07:08:10Z, in 1 seconds.\n',
      );
    }
    this.mostAtOnce = Math.max(this.mostAtOnce, ++this.open);
    response.on('close', () => this.open--);
    const query = new URLSearchParams(await text(request).catch(() => '')).get('data');
    if (!query) return response.destroy();
    const entry: (typeof this.log)[number] = { query, box: boxOf(query), headers: request.headers };
    this.log.push(entry);
    if (query.includes('is_in') && !this.traits.hasAreas) {
      return response.end(page('runtime error: open64: 2 No such file or directory /osm3s_areas'));
    }
    if (query.includes('version()') && !this.traits.hasVersions) {
      return response.end(
        envelope([], 'runtime error: open64: 2 No such file or directory db/nodes_meta.bin'),
      );
    }

    const found = find(this.elements, query).map(({ json }) => json);
    const versions = parseInt(sha256(JSON.stringify(found)).slice(0, 8), 16);
    const fingerprint = query.includes('version()') ? `${found.length}/0/${versions}` : undefined;
    const isWithheld =
      found.length > Number(query.match(/<= (\d+)/)![1]) || query.includes(`!= "${fingerprint}"`);
    const summary = { type: 'summary', id: 1, tags: { elements: `${found.length}`, fingerprint } };
    const elements = [summary, ...(isWithheld ? [] : found)];

    const fault = await this.intercept(entry.box);
    if (fault) return fault(response, elements);
    entry.sent = elements.length - 1;
    response.writeHead(200, { 'content-encoding': 'gzip' });
    response.end(gzipSync(envelope(elements), { level: 1 }));
  }
}
