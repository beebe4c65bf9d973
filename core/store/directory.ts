import { randomUUID } from 'node:crypto';
import * as fs from 'node:fs/promises';
import path from 'node:path';
import { codeOf, InputError, messageOf } from '../errors.js';
import type { Entry, Store } from './store.js';

const UNWRITABLE = new Set(['EACCES', 'EPERM', 'EROFS', 'ENOTDIR', 'EEXIST']);

async function unlessMissing<T>(operation: Promise<T>): Promise<T | undefined> {
  try {
    return await operation;
  } catch (error) {
    if (codeOf(error) === 'ENOENT' || codeOf(error) === 'ENOTDIR') return undefined;
    throw error;
  }
}

export class DirectoryStore implements Store {
  readonly location: string;

  constructor(directory: string) {
    this.location = path.resolve(directory);
  }

  get(key: string): Promise<Uint8Array | undefined> {
    return unlessMissing(fs.readFile(this.pathOf(key)));
  }

  async has(key: string): Promise<boolean> {
    return (await unlessMissing(fs.stat(this.pathOf(key)))) !== undefined;
  }

  async put(key: string, bytes: Uint8Array): Promise<void> {
    const target = this.pathOf(key);
    const partial = this.pathOf(`partial/${randomUUID()}`);
    try {
      for (const file of [target, partial]) await fs.mkdir(path.dirname(file), { recursive: true });
      await fs.writeFile(partial, bytes, { flush: true });
      await fs.rename(partial, target);
    } catch (error) {
      if (!UNWRITABLE.has(codeOf(error) ?? '')) throw error;
      throw new InputError(`Cannot write to the store ${this.location}: ${messageOf(error)}`);
    }
  }

  async delete(key: string): Promise<void> {
    await fs.rm(this.pathOf(key), { force: true });
  }

  async *list(folder: string): AsyncIterable<Entry> {
    for (const name of (await unlessMissing(fs.readdir(this.pathOf(folder)))) ?? []) {
      const key = `${folder}/${name}`;
      const stats = await unlessMissing(fs.stat(this.pathOf(key)));
      if (stats?.isDirectory()) yield* this.list(key);
      else if (stats) yield { key, bytes: stats.size, modified: stats.mtime };
    }
  }

  private pathOf(key: string): string {
    return path.join(this.location, key);
  }
}
