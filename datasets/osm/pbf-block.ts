/** Decodes one PrimitiveBlock. Elements are lent to visitors, which must copy what they keep. */
import { PbfReader } from 'pbf';
import type { ElementType, Tags } from '../../core/map/classes.js';
import { readNested } from './pbf-file.js';

export interface Element {
  id: number;
  /** Key, value, key, value, … as indices into the block's strings. */
  tags: number[];
}

export interface Node extends Element {
  x: number;
  y: number;
}

export interface Way extends Element {
  nodeIds: number[];
}

export interface Relation extends Element {
  ways: { id: number; role: string }[];
}

const GROUP_TYPES: Partial<Record<number, ElementType>> = {
  1: 'node',
  2: 'node',
  3: 'way',
  4: 'relation',
};
const WAY_MEMBER = 1;
const NOTHING = new Uint8Array();

function readDeltas(reader: PbfReader): number[] {
  const values: number[] = [];
  const end = reader.readPackedEnd();
  if (end > reader.length) throw new Error('a list runs past the end of the block');
  for (let value = 0; reader.pos < end;) values.push((value += reader.readSVarint()));
  return values;
}

/** Keys and values come as two lists; `slot` says which of them this one is. */
function readTagList(reader: PbfReader, tags: number[], slot: 0 | 1): void {
  const end = Math.min(reader.readPackedEnd(), reader.length);
  for (let i = 0; reader.pos < end; i += 2) {
    if (i === tags.length) tags.push(0, 0);
    tags[i + slot] = reader.readVarint();
  }
}

export class Block {
  readonly strings: string[] = [];
  private readonly groups = new Map<Uint8Array, ElementType | undefined>();
  private granularity = 100;
  private latOffset = 0;
  private lonOffset = 0;

  constructor(reader: PbfReader) {
    for (let field; (field = reader.nextField());) {
      if (field === 1) {
        const table = readNested(reader);
        while (table.nextField()) this.strings.push(table.readString());
      } else if (field === 2) {
        const group = reader.readBytes();
        this.groups.set(group, GROUP_TYPES[new PbfReader(group).nextField()]);
      } else if (field === 17) this.granularity = reader.readVarint();
      else if (field === 19) this.latOffset = reader.readVarint(true);
      else if (field === 20) this.lonOffset = reader.readVarint(true);
    }
  }

  has(type: ElementType): boolean {
    return [...this.groups.values()].includes(type);
  }

  tagsOf({ tags }: Element): Tags {
    const pairs: [string, string][] = [];
    for (let i = 0; i < tags.length; i += 2) {
      if (Math.max(tags[i], tags[i + 1]) >= this.strings.length) {
        throw new Error('a tag lies outside the string table');
      }
      pairs.push([this.strings[tags[i]], this.strings[tags[i + 1]]]);
    }
    return Object.fromEntries(pairs);
  }

  eachNode(visit: (node: Node) => void): void {
    this.eachMessage('node', (reader, end, kind) => {
      if (kind === 2) {
        this.eachDenseNode(reader, end, visit);
        return;
      }
      const node: Node = { id: 0, tags: [], x: 0, y: 0 };
      for (let field; (field = reader.nextField(end));) {
        if (field === 1) node.id = reader.readSVarint();
        else if (field === 2 || field === 3) readTagList(reader, node.tags, field === 2 ? 0 : 1);
        else if (field === 8) node.y = this.toUnits(reader.readSVarint(), this.latOffset);
        else if (field === 9) node.x = this.toUnits(reader.readSVarint(), this.lonOffset);
      }
      visit(node);
    });
  }

  private eachDenseNode(reader: PbfReader, end: number, visit: (node: Node) => void): void {
    const lists: Partial<Record<number, Uint8Array>> = {};
    for (let field; (field = reader.nextField(end));) lists[field] = reader.readBytes();
    const [ids, lats, lons, tags] = [1, 8, 9, 10].map((i) => new PbfReader(lists[i] ?? NOTHING));

    const node: Node = { id: 0, tags: [], x: 0, y: 0 };
    for (let lat = 0, lon = 0; ids.pos < ids.length;) {
      node.id += ids.readSVarint();
      node.y = this.toUnits((lat += lats.readSVarint()), this.latOffset);
      node.x = this.toUnits((lon += lons.readSVarint()), this.lonOffset);
      if (node.tags.length > 0) node.tags = [];
      for (let key; tags.pos < tags.length && (key = tags.readVarint());) {
        node.tags.push(key, tags.readVarint());
      }
      visit(node);
    }
    if (lats.pos !== lats.length || lons.pos !== lons.length) {
      throw new Error('its nodes and their coordinates differ in number');
    }
  }

  eachWay(visit: (way: Way) => void): void {
    this.eachMessage('way', (reader, end) => {
      const way: Way = { id: 0, tags: [], nodeIds: [] };
      for (let field; (field = reader.nextField(end));) {
        if (field === 1) way.id = reader.readVarint(true);
        else if (field === 2 || field === 3) readTagList(reader, way.tags, field === 2 ? 0 : 1);
        else if (field === 8) way.nodeIds = readDeltas(reader);
      }
      visit(way);
    });
  }

  eachRelation(visit: (relation: Relation) => void): void {
    this.eachMessage('relation', (reader, end) => {
      const relation: Relation = { id: 0, tags: [], ways: [] };
      const roles: number[] = [];
      const types: number[] = [];
      let ids: number[] = [];
      for (let field; (field = reader.nextField(end));) {
        if (field === 1) relation.id = reader.readVarint(true);
        else if (field === 2 || field === 3)
          readTagList(reader, relation.tags, field === 2 ? 0 : 1);
        else if (field === 9) ids = readDeltas(reader);
        else if (field === 8 || field === 10) {
          const list = readNested(reader);
          while (list.pos < list.length) (field === 8 ? roles : types).push(list.readVarint());
        }
      }
      relation.ways = ids.flatMap((id, i) =>
        types[i] === WAY_MEMBER ? [{ id, role: this.strings[roles[i]] }] : [],
      );
      visit(relation);
    });
  }

  private eachMessage(
    type: ElementType,
    read: (reader: PbfReader, end: number, field: number) => void,
  ): void {
    for (const [group, groupType] of this.groups) {
      if (groupType !== type) continue;
      const reader = new PbfReader(group);
      for (let field; (field = reader.nextField());) {
        const end = reader.readVarint() + reader.pos;
        if (end > reader.length) throw new Error(`a ${type} runs past the end of the block`);
        read(reader, end, field);
      }
    }
  }

  private toUnits(steps: number, offset: number): number {
    const isDefault = this.granularity === 100 && offset === 0;
    return isDefault ? steps : Math.round((offset + this.granularity * steps) / 100);
  }
}
