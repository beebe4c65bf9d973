/** The three passes over an .osm.pbf. Each call takes a run of blobs, so threads share the file. */
import { floorIndex, getOrAdd } from '../../core/collections.js';
import type { ElementType } from '../../core/map/classes.js';
import type { Geometry, Path } from '../../core/map/geometry.js';
import { Harvest, type Job, type Yield } from './harvest.js';
import { keyOf, NodeReader, NodeWriter } from './node-pages.js';
import { Block, type Element } from './pbf-block.js';
import { type Blob, PbfFile } from './pbf-file.js';
import { matters, select, type Selection } from './selection.js';
import { Shelf, SLOT, type Slots } from './shelf.js';

interface Pass {
  job: Job;
  blobs: Blob[];
}

interface SelectionTrie {
  next: Map<number, SelectionTrie>;
  selection?: Selection | null;
}

/** Selects by string index, so the thousands of alike elements in a block cost one decision. */
function selectorFor(
  block: Block,
  type: ElementType,
  { portTag }: Job,
): (element: Element) => Selection | undefined {
  const isTelling = block.strings.map((key) => matters(key, portTag));
  const branch = (): SelectionTrie => ({ next: new Map() });
  const root = branch();
  return (element) => {
    const { tags } = element;
    let node = root;
    for (let i = 0; i < tags.length; i += 2) {
      if (!isTelling[tags[i]]) continue;
      node = getOrAdd(node.next, tags[i] * isTelling.length + tags[i + 1], branch);
    }
    if (node.selection === undefined) {
      node.selection = select(type, block.tagsOf(element), portTag) ?? null;
    }
    return node.selection ?? undefined;
  };
}

function eachBlock({ job, blobs }: Pass, visit: (block: Block, blob: Blob) => void): void {
  using file = new PbfFile(job.file);
  for (const blob of blobs) {
    file.parse(blob, (content) => {
      visit(new Block(content), blob);
    });
  }
}

export interface NodePassResult extends Yield {
  pages: Slots;
  lastKey: number;
  wayBlobs: Blob[];
  relationBlobs: Blob[];
  /** The keys of the ways that wanted relations are made of. */
  memberKeys: number[];
}

/** Shelves every node's location, and notes what the later passes will need. */
export function readNodes(pass: Pass): NodePassResult {
  using shelf = new Shelf(pass.job.scratch);
  const harvest = new Harvest(pass.job, shelf);
  const nodes = new NodeWriter(shelf);
  const wayBlobs: Blob[] = [];
  const relationBlobs: Blob[] = [];
  const memberKeys: number[] = [];

  eachBlock(pass, (block, blob) => {
    const selectNode = selectorFor(block, 'node', pass.job);
    block.eachNode((node) => {
      harvest.tally.elements++;
      nodes.add(node.id, node.x, node.y);
      const selection = node.tags.length > 0 ? selectNode(node) : undefined;
      if (!selection) return;
      const point: Geometry = { shape: 'point', parts: [[node.x, node.y]] };
      if (selection.isPort) harvest.addPort(`node/${node.id}`, block.tagsOf(node).name, point);
      harvest.addFeature(selection.tags, point);
    });

    if (block.has('way')) wayBlobs.push(blob);
    if (!block.has('relation')) return;
    relationBlobs.push(blob);
    const selectRelation = selectorFor(block, 'relation', pass.job);
    block.eachRelation((relation) => {
      if (selectRelation(relation)) for (const { id } of relation.ways) memberKeys.push(keyOf(id));
    });
  });

  nodes.flush();
  const pages = new Float64Array(nodes.slots);
  return {
    ...harvest.finish(),
    pages,
    lastKey: nodes.lastKey,
    wayBlobs,
    relationBlobs,
    memberKeys,
  };
}

/** A way's unbroken stretches: one, unless the extract left out some of its nodes. */
function trace(nodeIds: number[], nodes: NodeReader): Path[] {
  const stretches: number[][] = [[]];
  for (const id of nodeIds) {
    if (!nodes.appendTo(stretches[stretches.length - 1], id)) stretches.push([]);
  }
  const isOneLine = stretches.length === 1 && stretches[0].length >= 4;
  return isOneLine ? stretches : stretches.filter((path) => path.length >= 4);
}

export interface WayPassResult extends Yield {
  members: number[];
}

export function readWays(pass: Pass & { pages: Slots; memberKeys: Float64Array }): WayPassResult {
  using shelf = new Shelf(pass.job.scratch);
  const harvest = new Harvest(pass.job, shelf);
  const nodes = new NodeReader(shelf, pass.pages);
  const { memberKeys } = pass;
  const members: number[] = [];

  eachBlock(pass, (block) => {
    const selectWay = selectorFor(block, 'way', pass.job);
    block.eachWay((way) => {
      harvest.tally.elements++;
      const key = keyOf(way.id);
      const isMember = memberKeys[floorIndex(memberKeys, 1, memberKeys.length, key)] === key;
      const selection = selectWay(way);
      if (!selection && !isMember) return;

      const parts = trace(way.nodeIds, nodes);
      if (isMember) for (const path of parts) shelf.put(members, key, Int32Array.from(path));
      const line = selection && harvest.addWay(selection, parts, way.nodeIds.length);
      if (line && selection.isPort) harvest.addPort(`way/${way.id}`, block.tagsOf(way).name, line);
    });
  });
  return { ...harvest.finish(), members };
}

export function readRelations(pass: Pass & { members: Slots }): Yield {
  using shelf = new Shelf(pass.job.scratch);
  const harvest = new Harvest(pass.job, shelf);
  const pathsOf = (id: number): Path[] => {
    const key = keyOf(id);
    const paths: Path[] = [];
    let slot = floorIndex(pass.members, SLOT, pass.members.length / SLOT, key);
    for (; pass.members[slot * SLOT] === key; slot--) {
      paths.unshift(new Int32Array(shelf.get(pass.members, slot).buffer));
    }
    return paths;
  };

  eachBlock(pass, (block) => {
    const selectRelation = selectorFor(block, 'relation', pass.job);
    block.eachRelation((relation) => {
      harvest.tally.elements++;
      const selection = selectRelation(relation);
      if (!selection) return;

      // A way that is listed twice would otherwise enclose itself.
      const roles = new Map(relation.ways.map(({ id, role }) => [id, role]));
      const geometry = harvest.addMultipolygon(
        selection,
        [...roles].map(([id, role]) => ({ stretches: pathsOf(id), isInner: role === 'inner' })),
      );
      if (geometry && selection.isPort) {
        harvest.addPort(`relation/${relation.id}`, block.tagsOf(relation).name, geometry);
      }
    });
  });
  return harvest.finish();
}
