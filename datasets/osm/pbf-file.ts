/** The outer layer of an .osm.pbf: a header blob, then data blobs that can be read in any order. */
import { closeSync, fstatSync, openSync, readSync } from 'node:fs';
import { inflateSync } from 'node:zlib';
import { PbfReader } from 'pbf';
import { InputError, messageOf } from '../../core/errors.js';
import { type Box, unwrapped } from '../../core/map/box.js';

export interface Blob {
  offset: number;
  size: number;
}

export interface PbfHeader {
  box?: Box;
  timestamp?: string;
}

/** The format's own limits. */
const MAX_BLOB_HEADER = 64 * 1024;
const MAX_BLOB = 32 * 1024 * 1024;

const UNDERSTOOD = new Set(['OsmSchema-V0.6', 'DenseNodes']);
const REWRITE = 'Rewrite it with `osmium cat`.';

/** A reader over the next length-delimited field, which cannot run past that field's end. */
export function readNested(reader: PbfReader): PbfReader {
  return new PbfReader(reader.readBytes());
}

export class PbfFile implements Disposable {
  private readonly descriptor: number;

  constructor(path: string) {
    this.descriptor = openSync(path, 'r');
  }

  [Symbol.dispose](): void {
    closeSync(this.descriptor);
  }

  /** Walks the whole file without unpacking it, so a truncated one fails before any work. */
  index(): { header: PbfHeader; blobs: Blob[] } {
    const fileSize = fstatSync(this.descriptor).size;
    let header: PbfHeader | undefined;
    const blobs: Blob[] = [];
    for (let offset = 0; offset < fileSize;) {
      const headerSize = this.read(offset, 4).readUInt32BE();
      if (headerSize > MAX_BLOB_HEADER) throw damaged(offset, 'no block starts there');
      const { type, size } = parseBlobHeader(this.read(offset + 4, headerSize), offset);
      const blob = { offset: offset + 4 + headerSize, size };
      offset = blob.offset + size;
      if (offset > fileSize) throw truncated(blob.offset);
      if (type === 'OSMHeader') header ??= this.parse(blob, parseHeader);
      else if (type === 'OSMData') blobs.push(blob);
    }
    if (!header) throw damaged(0, 'it has no OSMHeader');
    return { header, blobs };
  }

  /** Unpacks a blob for `parser`, and blames the file for what cannot be parsed. */
  parse<T>(blob: Blob, parser: (content: PbfReader) => T): T {
    const bytes = this.read(blob.offset, blob.size);
    try {
      return parser(new PbfReader(unpack(bytes)));
    } catch (error) {
      const isSystemError = Object.hasOwn(error as object, 'syscall');
      if (error instanceof InputError || isSystemError) throw error;
      throw damaged(blob.offset, messageOf(error));
    }
  }

  private read(offset: number, size: number): Buffer {
    const bytes = Buffer.allocUnsafe(size);
    if (readSync(this.descriptor, bytes, 0, size, offset) < size) throw truncated(offset);
    return bytes;
  }
}

function truncated(offset: number): InputError {
  return new InputError(
    `the file is truncated: it ends inside the block at byte ${offset}. Download it again.`,
  );
}

function damaged(offset: number, cause: string): InputError {
  return new InputError(`the file is damaged at byte ${offset}: ${cause}.`);
}

function parseBlobHeader(bytes: Uint8Array, offset: number): { type: string; size: number } {
  const reader = new PbfReader(bytes);
  let type = '';
  let size = Infinity;
  try {
    for (let field; (field = reader.nextField());) {
      if (field === 1) type = reader.readString();
      else if (field === 3) size = reader.readVarint();
    }
  } catch (error) {
    throw damaged(offset, messageOf(error));
  }
  if (size > MAX_BLOB) throw damaged(offset, 'the block has no size within the limit of 32 MiB');
  return { type, size };
}

function unpack(bytes: Uint8Array): Uint8Array {
  const reader = new PbfReader(bytes);
  let rawSize = 0;
  for (let field; (field = reader.nextField());) {
    if (field === 1) return reader.readBytes();
    if (field === 2) rawSize = reader.readVarint();
    else if (field === 3) {
      const chunkSize = Math.min(MAX_BLOB, Math.max(16_384, rawSize + 1));
      return inflateSync(reader.readBytes(), { chunkSize, maxOutputLength: MAX_BLOB });
    } else if (field <= 7) throw new InputError(`its blocks are not zlib-compressed. ${REWRITE}`);
  }
  throw new Error('the block is empty');
}

function parseHeader(reader: PbfReader): PbfHeader {
  const header: PbfHeader = {};
  for (let field; (field = reader.nextField());) {
    if (field === 1) header.box = parseBox(readNested(reader));
    else if (field === 4) {
      const feature = reader.readString();
      if (feature === 'HistoricalInformation') {
        throw new InputError('it is a history file. Take one moment with `osmium time-filter`.');
      }
      if (!UNDERSTOOD.has(feature)) throw new InputError(`it requires "${feature}". ${REWRITE}`);
    } else if (field === 5 && reader.readString() === 'LocationsOnWays') {
      throw new InputError('it keeps node locations on its ways. Use the original extract.');
    } else if (field === 32) header.timestamp = new Date(1000 * reader.readVarint()).toISOString();
  }
  return header;
}

/** Some writers fill in an empty box, or the whole world, when they know of none. */
function parseBox(reader: PbfReader): Box | undefined {
  const degrees: number[] = [];
  for (let field; (field = reader.nextField());) degrees[field] = reader.readSVarint() / 1e9;
  const [, west, east, north, south] = degrees;
  const box = unwrapped({ west, south, east, north });
  return box.west < box.east && south < north && east - west < 359 ? box : undefined;
}
