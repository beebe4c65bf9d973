import { createWriteStream } from 'node:fs';
import path from 'node:path';
import { pipeline } from 'node:stream/promises';
import yauzl from 'yauzl';
import { codeOf, InputError, messageOf } from '../core/errors.js';
import { makeScratch } from '../infra/cache.js';
import { headOf } from './inputs.js';

/** Citi Bike's yearly archives hold monthly ones, and unpack to under 10 GB. */
const MAX_NESTING = 3;
const MAX_UNPACKED_BYTES = 64 * 2 ** 30;
const MAX_ENTRIES = 10_000;

const WANTED = /\.(csv|tsv|gz|zip|parquet)$/i;
const HIDDEN = /(^|\/)(__MACOSX|\.)/;

interface Allowance {
  bytes: number;
  entries: number;
}

/** The file itself or, if it is a zip archive, its tables, each on disk only until the next is asked for. */
export async function* tablesIn(
  file: string,
  names: readonly string[] = [],
  left: Allowance = { bytes: MAX_UNPACKED_BYTES, entries: MAX_ENTRIES },
): AsyncIterable<{ file: string; entry: string }> {
  if (!(await headOf(file)).toString('latin1').startsWith('PK')) {
    yield { file, entry: names.join('/') };
    return;
  }
  if (names.length >= MAX_NESTING)
    throw new InputError(`it nests archives more than ${MAX_NESTING} deep.`);

  await using scratch = await makeScratch();
  const unpacked = path.join(scratch.path, 'entry');
  let archive: yauzl.ZipFile | undefined;
  try {
    archive = await yauzl.openPromise(file, { autoClose: false });
    if ((left.entries -= archive.entryCount) < 0)
      throw new InputError(`it holds more than ${MAX_ENTRIES} files.`);
    const entries: yauzl.Entry[] = [];
    for await (const entry of archive.eachEntry()) {
      if (!WANTED.test(entry.fileName) || HIDDEN.test(entry.fileName)) continue;
      // The declared size is safe to go by: yauzl stops at the first byte beyond it.
      if ((left.bytes -= entry.uncompressedSize) < 0)
        throw new InputError(`it unpacks to more than ${MAX_UNPACKED_BYTES / 2 ** 30} GiB.`);
      entries.push(entry);
    }
    if (entries.length === 0)
      throw new InputError('the archive holds no CSV or Parquet file. Save a workbook as CSV.');
    for (const entry of entries) {
      await pipeline(await archive.openReadStreamPromise(entry), createWriteStream(unpacked));
      yield* tablesIn(unpacked, [...names, entry.fileName], left);
    }
  } catch (error) {
    if (error instanceof InputError || codeOf(error)?.startsWith('E')) throw error;
    throw new InputError(`the archive is damaged: ${messageOf(error)}`);
  } finally {
    archive?.close();
  }
}
