/** Turns an input's location, a path or a URL, into a file on this machine. */
import { createHash } from 'node:crypto';
import { createReadStream, createWriteStream } from 'node:fs';
import { access, constants, mkdtemp, open, stat, utimes } from 'node:fs/promises';
import path from 'node:path';
import type { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { codeOf, InputError, messageOf } from '../core/errors.js';
import { isUrl } from '../core/locations.js';
import { isS3 } from '../core/store/store.js';
import { makeScratch } from '../infra/cache.js';
import { get } from './http.js';

export const isHttp = (location: string): boolean => /^https?:\/\//i.test(location);

/** Names the input in an error that its reader raised. */
export async function blaming<T>(location: string, read: () => Promise<T>): Promise<T> {
  try {
    return await read();
  } catch (error) {
    if (!(error instanceof InputError) || error.message.startsWith('Cannot ')) throw error;
    throw new InputError(`Cannot read ${location}: ${error.message}`);
  }
}

async function checkReadable(file: string): Promise<void> {
  try {
    await access(file, constants.R_OK);
  } catch (error) {
    throw new InputError(codeOf(error) === 'ENOENT' ? 'there is no such file.' : messageOf(error));
  }
  if (!(await stat(file)).isFile()) throw new InputError('it is not a regular file.');
}

async function openRemote(
  url: string,
): Promise<{ body: AsyncIterable<Uint8Array>; modified?: Date }> {
  if (isHttp(url)) {
    const { body, headers } = await get(url);
    return { body, modified: new Date(headers.get('last-modified') ?? NaN) };
  }
  if (!isS3(url)) throw new InputError('only https://, http:// and s3:// URLs can be read.');
  const { connectToS3, explainS3Error, parseS3Url } = await import('../core/store/s3.js');
  const { bucket, key } = parseS3Url(url);
  try {
    const { Body, LastModified } = await connectToS3().getObject({ Bucket: bucket, Key: key });
    return { body: Body as Readable, modified: LastModified };
  } catch (error) {
    throw explainS3Error(error, url);
  }
}

/** A path is read in place, and a URL is downloaded into `scratch`. */
export async function fetchInput(location: string, scratch: string): Promise<string> {
  if (!isUrl(location)) {
    await checkReadable(location);
    return location;
  }
  const { body, modified } = await openRemote(location);
  const file = path.join(await mkdtemp(path.join(scratch, 'download-')), 'input');
  await pipeline(body, createWriteStream(file));
  if (modified?.getTime()) await utimes(file, modified, modified);
  return file;
}

/** Hands the reader a local copy of the input, which lasts until it returns. */
export async function readInput<T>(
  location: string,
  reader: (file: string) => Promise<T>,
): Promise<T> {
  await using scratch = await makeScratch();
  return await blaming(location, async () => reader(await fetchInput(location, scratch.path)));
}

export async function hashFile(file: string): Promise<string> {
  const hash = createHash('sha256');
  await pipeline(createReadStream(file, { highWaterMark: 1 << 20 }), hash);
  return hash.digest('hex');
}

export async function headOf(file: string): Promise<Buffer> {
  const handle = await open(file);
  const { buffer, bytesRead } = await handle.read(Buffer.alloc(256)).finally(() => handle.close());
  return buffer.subarray(0, bytesRead);
}

/** Whether the file starts like a JSON object, or a sequence of them. */
export function startsLikeJson(head: Buffer): boolean {
  const text = new TextDecoder().decode(head).trim();
  return text.startsWith('{') || text.startsWith('\x1e');
}
