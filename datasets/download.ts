/**
 * Downloads a large file once. The copy stays on this machine with the server's validator, so that
 * a broken download carries on from its last byte, and a later one only asks whether it changed.
 */
import { link, mkdir, readdir, readFile, rm, stat, utimes, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { messageOf } from '../core/errors.js';
import { sha256 } from '../core/store/objects.js';
import { lock } from '../infra/lock.js';
import { refuse, request } from './http.js';

const KEEP_UNUSED_MS = 14 * 86_400_000;
const PATIENCE_MS = 120_000;

interface State {
  /** A strong ETag or a date: whichever proves that two answers are of the same bytes. */
  validator?: string;
  modified?: string;
  size?: number;
  isWhole?: boolean;
}

export interface Download {
  /** Where this machine keeps its copies. It must share a file system with `scratch`. */
  folder: string;
  scratch: string;
  signal: AbortSignal;
  onProgress: (bytes: number, size?: number) => void;
}

function stateOf({ headers }: Response): State {
  const etag = headers.get('etag');
  const modified = headers.get('last-modified') ?? undefined;
  // A file can change twice within the second that its date names.
  const isSettled = Date.parse(modified ?? '') < Date.parse(headers.get('date') ?? '');
  const validator = etag?.startsWith('"') ? etag : isSettled ? modified : undefined;
  // Offsets into an encoded body are not offsets into the file.
  if (headers.has('content-encoding')) return { validator, modified };
  return { validator, modified, size: Number(headers.get('content-length')) || undefined };
}

class Copy {
  readonly file: string;
  private readonly stateFile: string;

  constructor(
    private readonly url: string,
    readonly directory: string,
  ) {
    this.file = path.join(directory, 'file');
    this.stateFile = path.join(directory, 'state.json');
  }

  async size(): Promise<number> {
    return (await stat(this.file).catch(() => undefined))?.size ?? 0;
  }

  async update({ signal, onProgress }: Download): Promise<void> {
    let state = await readFile(this.stateFile, 'utf8')
      .then((text) => JSON.parse(text) as State)
      .catch((): State => ({}));
    let bytes = await this.size();
    const { validator, size = 0 } = state;
    const headers = new Headers({ 'accept-encoding': 'identity' });
    const isHeld = validator && state.isWhole && bytes === size;
    if (isHeld) {
      headers.set(validator.startsWith('"') ? 'if-none-match' : 'if-modified-since', validator);
    } else if (validator && bytes > 0 && bytes < size) {
      headers.set('range', `bytes=${bytes}-`);
      headers.set('if-range', validator);
    }

    const silence = new AbortController();
    const timer = setTimeout(() => silence.abort(), PATIENCE_MS).unref();
    const either = AbortSignal.any([signal, silence.signal]);
    const response = await request(this.url, { headers, signal: either });
    if (isHeld && response.status === 304) return this.save(state);
    if (!response.body || (!response.ok && response.status !== 416)) {
      return refuse(this.url, response);
    }
    const rest = `bytes ${bytes}-${size - 1}/${size}`;
    const continues =
      response.headers.get('content-range') === rest &&
      (stateOf(response).validator ?? validator) === validator;
    if (!continues) {
      // Removed, not overwritten: another run may be reading the old copy through its link.
      await rm(this.file, { force: true });
      if (response.status !== 200) {
        await response.body.cancel();
        throw new Error('the server sent another part of the file than was asked for');
      }
      bytes = 0;
      await this.save((state = stateOf(response)));
    }

    async function* counted(chunks: AsyncIterable<Uint8Array>): AsyncIterable<Uint8Array> {
      for await (const chunk of chunks) {
        timer.refresh();
        yield chunk;
        onProgress((bytes += chunk.length), state.size);
      }
    }
    const appending = { flag: 'a', flush: true };
    await writeFile(this.file, counted(response.body), appending).catch((error: unknown) => {
      throw new Error(`The download of ${this.url} broke off: ${messageOf(error)}`);
    });
    if (bytes !== (state.size ?? bytes)) throw new Error(`The download of ${this.url} is short`);
    const modified = new Date(state.modified ?? Date.now());
    if (modified.getTime()) await utimes(this.file, modified, modified);
    await this.save({ ...state, size: bytes, isWhole: true });
  }

  private async save(state: State): Promise<void> {
    await writeFile(this.stateFile, JSON.stringify(state));
    await utimes(this.directory, new Date(), new Date());
  }
}

async function sweep(folder: string): Promise<void> {
  for (const name of await readdir(folder)) {
    const stats = await stat(path.join(folder, name)).catch(() => undefined);
    if (stats && Date.now() - stats.mtimeMs > KEEP_UNUSED_MS) await forget(path.join(folder, name));
  }
}

const forget = (directory: string): Promise<void> =>
  rm(directory, { recursive: true, force: true });

/** The URL's current bytes as a file in `scratch`, and a way to drop a copy that proves unsound. */
export async function download(
  url: string,
  options: Download,
): Promise<{ file: string; discard: () => Promise<void> }> {
  const copy = new Copy(url, path.join(options.folder, sha256(url)));
  using _ = await lock(copy.directory);
  await mkdir(copy.directory, { recursive: true });
  // A break that still made headway costs none of the activity's retries.
  for (let furthest = await copy.size(); ; furthest = await copy.size()) {
    try {
      await copy.update(options);
      break;
    } catch (error) {
      if (options.signal.aborted || (await copy.size()) <= furthest) throw error;
    }
  }
  const file = path.join(options.scratch, 'download');
  await link(copy.file, file);
  await sweep(options.folder);
  return { file, discard: () => forget(copy.directory) };
}
