/** Small maps, built in code and written as .osm.pbf or GeoJSON. */
import { deflateSync } from 'node:zlib';
import { PbfWriter } from 'pbf';
import { chunked } from '../../core/collections.js';
import type { Box } from '../../core/map/box.js';

type Tags = Record<string, string>;
export type Position = [lon: number, lat: number];

export const rectangle = (west: number, south: number, east: number, north: number): Position[] => [
  [west, south],
  [east, south],
  [east, north],
  [west, north],
  [west, south],
];

const units = (degrees: number) => Math.round(degrees * 1e7);
const deltas = (values: number[]) => values.map((value, i) => value - (values[i - 1] ?? 0));

export function frame(type: string, write: (pbf: PbfWriter) => void, compress: boolean) {
  const encode = (fill: (pbf: PbfWriter) => void) => {
    const pbf = new PbfWriter();
    fill(pbf);
    return pbf.finish();
  };
  const raw = encode(write);
  const blob = encode((pbf) => {
    if (compress) pbf.writeVarintField(2, raw.length);
    pbf.writeBytesField(compress ? 3 : 1, compress ? deflateSync(raw, { level: 1 }) : raw);
  });
  const header = encode((pbf) => {
    pbf.writeStringField(1, type);
    pbf.writeVarintField(3, blob.length);
  });
  const size = Buffer.alloc(4);
  size.writeUInt32BE(header.length);
  return Buffer.concat([size, header, blob]);
}

const nest = (pbf: PbfWriter, field: number, write: () => void) =>
  pbf.writeMessage(field, write, null);

export class OsmMap {
  nodes: { id: number; position: Position; tags: Tags }[] = [];
  ways: { id: number; nodeIds: number[]; tags: Tags }[] = [];
  relations: { id: number; members: [wayId: number, role: string][]; tags: Tags }[] = [];

  constructor(
    public box?: Box,
    private lastId = 0,
  ) {}

  node(position: Position, tags: Tags = {}) {
    this.nodes.push({ id: (this.lastId += 3), position, tags });
    return this.lastId;
  }

  way(positions: Position[], tags: Tags = {}) {
    const isClosed = String(positions[0]) === String(positions.at(-1));
    const nodeIds = positions
      .slice(0, isClosed ? -1 : undefined)
      .map((position) => this.node(position));
    this.ways.push({
      id: ++this.lastId,
      nodeIds: isClosed ? [...nodeIds, nodeIds[0]] : nodeIds,
      tags,
    });
    return this.lastId;
  }

  multipolygon(members: [number, string][], tags: Tags) {
    this.relations.push({ id: ++this.lastId, members, tags: { type: 'multipolygon', ...tags } });
  }

  toPbf({ dense = true, compress = true, blockSize = 500 } = {}) {
    const block = (writeGroup: (pbf: PbfWriter, index: (text: string) => number) => void) => {
      const strings = new Map([['', 0]]);
      const index = (text: string) => strings.get(text) ?? strings.set(text, strings.size).size - 1;
      const write = (pbf: PbfWriter) => {
        nest(pbf, 2, () => writeGroup(pbf, index));
        nest(pbf, 1, () => [...strings.keys()].forEach((text) => pbf.writeStringField(1, text)));
      };
      return frame('OSMData', write, compress);
    };
    const writeTags = (pbf: PbfWriter, tags: Tags, index: (text: string) => number) => {
      pbf.writePackedVarint(2, Object.keys(tags).map(index));
      pbf.writePackedVarint(3, Object.values(tags).map(index));
    };

    const nodes = chunked(this.nodes, blockSize).map((nodes) =>
      block((pbf, index) => {
        if (dense) {
          return nest(pbf, 2, () => {
            pbf.writePackedSVarint(1, deltas(nodes.map(({ id }) => id)));
            pbf.writePackedSVarint(8, deltas(nodes.map(({ position }) => units(position[1]))));
            pbf.writePackedSVarint(9, deltas(nodes.map(({ position }) => units(position[0]))));
            pbf.writePackedVarint(
              10,
              nodes.flatMap(({ tags }) => [...Object.entries(tags).flat().map(index), 0]),
            );
          });
        }
        for (const { id, position, tags } of nodes) {
          nest(pbf, 1, () => {
            pbf.writeSVarintField(1, id);
            writeTags(pbf, tags, index);
            pbf.writeSVarintField(8, units(position[1]));
            pbf.writeSVarintField(9, units(position[0]));
          });
        }
      }),
    );
    const ways = chunked(this.ways, blockSize).map((ways) =>
      block((pbf, index) => {
        for (const { id, nodeIds, tags } of ways) {
          nest(pbf, 3, () => {
            pbf.writeVarintField(1, id);
            writeTags(pbf, tags, index);
            pbf.writePackedSVarint(8, deltas(nodeIds));
          });
        }
      }),
    );
    const relations = chunked(this.relations, blockSize).map((relations) =>
      block((pbf, index) => {
        for (const { id, members, tags } of relations) {
          nest(pbf, 4, () => {
            pbf.writeVarintField(1, id);
            writeTags(pbf, tags, index);
            pbf.writePackedVarint(
              8,
              members.map(([, role]) => index(role)),
            );
            pbf.writePackedSVarint(9, deltas(members.map(([id]) => id)));
            pbf.writePackedVarint(
              10,
              members.map(() => 1),
            );
          });
        }
      }),
    );
    const writeHeader = (pbf: PbfWriter) => {
      const { box } = this;
      if (box) {
        const sides = [box.west, box.east, box.north, box.south];
        nest(pbf, 1, () =>
          sides.forEach((side, i) => pbf.writeSVarintField(i + 1, 100 * units(side))),
        );
      }
      pbf.writeStringField(4, 'OsmSchema-V0.6');
      pbf.writeVarintField(32, Date.parse('2024-05-06T07:08:09Z') / 1000);
    };
    return Buffer.concat([
      frame('OSMHeader', writeHeader, compress),
      ...nodes,
      ...ways,
      ...relations,
    ]);
  }

  /** As `osmium export` writes it: a closed way is both a line and a polygon. */
  toGeoJson() {
    const positions = new Map(this.nodes.map(({ id, position }) => [id, position]));
    const lines = new Map(
      this.ways.map(({ id, nodeIds }) => [id, nodeIds.map((node) => positions.get(node))]),
    );
    const feature = (type: string, coordinates: unknown, properties: Tags) => ({
      type: 'Feature',
      geometry: { type, coordinates },
      properties,
    });
    const features = [
      ...this.nodes.map(({ position, tags }) => feature('Point', position, tags)),
      ...this.ways.flatMap(({ id, nodeIds, tags }) => [
        feature('LineString', lines.get(id), tags),
        ...(nodeIds[0] === nodeIds.at(-1) ? [feature('Polygon', [lines.get(id)], tags)] : []),
      ]),
      ...this.relations.map(({ members, tags }) =>
        feature(
          'Polygon',
          members.map(([id]) => lines.get(id)),
          tags,
        ),
      ),
    ];
    return JSON.stringify({
      type: 'FeatureCollection',
      features: features.filter(({ properties }) => Object.keys(properties).length > 0),
    });
  }
}
