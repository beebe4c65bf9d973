import { getOrAdd } from '../collections.js';
import { DirectoryStore } from './directory.js';

export interface Entry {
  key: string;
  bytes: number;
  modified: Date;
}

/** Bytes under slash-separated keys. A reader sees all of a `put` or none of it. */
export interface Store {
  /** An absolute path, or `s3://bucket/prefix`. */
  readonly location: string;
  get(key: string): Promise<Uint8Array | undefined>;
  has(key: string): Promise<boolean>;
  put(key: string, bytes: Uint8Array): Promise<void>;
  /** Puts a file of this machine, without holding it in memory. */
  putFile(key: string, file: string): Promise<void>;
  delete(key: string): Promise<void>;
  /** Everything below the folder, at any depth. */
  list(folder: string): AsyncIterable<Entry>;
  /** The names of the folders directly below it. */
  folders(folder: string): Promise<string[]>;
}

export const isS3 = (location: string): boolean => location.startsWith('s3://');

export async function entriesIn(store: Store, folder: string): Promise<Entry[]> {
  const entries: Entry[] = [];
  for await (const entry of store.list(folder)) entries.push(entry);
  return entries;
}

const opened = new Map<string, Promise<Store>>();

export function openStore(location: string): Promise<Store> {
  return getOrAdd(opened, location, async () => {
    if (!isS3(location)) return new DirectoryStore(location);
    // Loaded late: the AWS client would double the start-up time of every local command.
    const { S3Store } = await import('./s3.js');
    return new S3Store(location);
  });
}
