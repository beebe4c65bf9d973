/** Makes a large extract from a real one: copies of it side by side, each with ids of its own. */
import { appendFileSync, writeFileSync } from 'node:fs';
import { PbfReader, PbfWriter } from 'pbf';
import { range } from '../../core/collections.js';
import { type LatLon, UNITS_PER_DEGREE } from '../../core/map/box.js';
import { Block } from '../../datasets/osm/pbf-block.js';
import { PbfFile } from '../../datasets/osm/pbf-file.js';
import { frame, OsmMap } from '../../test/support/osm.js';

const ID_STRIDE = 2 ** 35;
const VARINT = 0;

type Edits = Record<number, (reader: PbfReader, writer: PbfWriter, field: number) => void>;

/** Copies a message, but for the fields that have an edit. */
function rewrite(reader: PbfReader, end: number, writer: PbfWriter, edits: Edits) {
  for (let field; (field = reader.nextField(end));) {
    if (field in edits) edits[field](reader, writer, field);
    else if (reader.type === VARINT) writer.writeVarintField(field, reader.readVarint(true));
    else writer.writeBytesField(field, reader.readBytes());
  }
}

const nested =
  (edits: Edits): Edits[number] =>
  (reader, writer, field) => {
    const end = reader.readVarint() + reader.pos;
    writer.writeMessage(field, () => rewrite(reader, end, writer, edits), null);
  };

/** A list of deltas moves as a whole when its first one does. */
const shiftedDeltas =
  (shift: number): Edits[number] =>
  (reader, writer, field) => {
    const deltas = reader.readPackedSVarint();
    if (deltas.length > 0) deltas[0] += shift;
    writer.writePackedSVarint(field, deltas);
  };

/** For blocks of dense nodes at the default granularity, which is what osmium writes. */
function shiftedBlock(ids: number, { lat, lon }: LatLon): Edits {
  const id: Edits[number] = (reader, writer, field) =>
    writer.writeVarintField(field, reader.readVarint(true) + ids);
  const [north, east] = [lat, lon].map((degrees) =>
    shiftedDeltas(Math.round(degrees * UNITS_PER_DEGREE)),
  );
  return {
    2: nested({
      2: nested({ 1: shiftedDeltas(ids), 8: north, 9: east }),
      3: nested({ 1: id, 8: shiftedDeltas(ids) }),
      4: nested({ 1: id, 9: shiftedDeltas(ids) }),
    }),
  };
}

/** Returns how far each copy lies from the original. */
export function repeatExtract(source: string, copies: number, target: string): LatLon[] {
  using file = new PbfFile(source);
  const { header, blobs } = file.index();
  const { west, south, east, north } = header.box!;
  const rows = range(Math.floor(Math.sqrt(copies)) + 1).findLast((n) => copies % n === 0)!;
  const shifts = range(copies).map((i) => ({
    lat: (i % rows) * (north - south),
    lon: Math.floor(i / rows) * (east - west),
  }));
  const last = shifts[copies - 1];
  writeFileSync(
    target,
    new OsmMap({ west, south, east: east + last.lon, north: north + last.lat }).toPbf(),
  );

  // A sorted file has all its nodes before any way.
  for (const type of ['node', 'way', 'relation'] as const) {
    const own = blobs.filter((blob) => file.parse(blob, (block) => new Block(block).has(type)));
    for (const [copy, shift] of shifts.entries()) {
      const edits = shiftedBlock(copy * ID_STRIDE, shift);
      for (const blob of own) {
        const write = (writer: PbfWriter) =>
          file.parse(blob, (block) => rewrite(block, block.length, writer, edits));
        appendFileSync(target, frame('OSMData', write, true));
      }
    }
  }
  return shifts;
}
