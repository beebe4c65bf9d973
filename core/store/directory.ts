import { randomUUID } from 'node:crypto';
import * as fs from 'node:fs/promises';
import path from 'node:path';
import { codeOf, InputError, messageOf } from '../errors.js';
import type { Entry, Store } from './store.js';

const UNWRITABLE = new Set(['EACCES', 'EPERM', 'EROFS', 'ENOTDIR', 'EEXIST']);
const OWN_FOLDER = /^(uploads|regions\/[^/]+\/snapshots)\/./;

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

  put(key: string, bytes: Uint8Array): Promise<void> {
    return this.write(key, bytes);
  }

  async putFile(key: string, file: string): Promise<void> {
    await using source = await fs.open(file);
    await this.write(key, source.createReadStream({ highWaterMark: 1 << 20 }));
  }

  async delete(key: string): Promise<void> {
    await fs.rm(this.pathOf(key), { force: true });
    // Snapshots and uploads have folders of their own, which must not pile up empty.
    for (let folder = path.dirname(key); OWN_FOLDER.test(folder); folder = path.dirname(folder)) {
      await fs.rmdir(this.pathOf(folder)).catch(() => undefined);
    }
  }

  async *list(folder: string): AsyncIterable<Entry> {
    for (const name of (await unlessMissing(fs.readdir(this.pathOf(folder)))) ?? []) {
      const key = `${folder}/${name}`;
      const stats = await unlessMissing(fs.stat(this.pathOf(key)));
      if (stats?.isDirectory()) yield* this.list(key);
      else if (stats) yield { key, bytes: stats.size, modified: stats.mtime };
    }
  }

  async folders(folder: string): Promise<string[]> {
    const entries = await unlessMissing(fs.readdir(this.pathOf(folder), { withFileTypes: true }));
    return (entries ?? []).filter((entry) => !entry.isFile()).map(({ name }) => name);
  }

  private async write(key: string, content: Uint8Array | AsyncIterable<Uint8Array>): Promise<void> {
    const target = this.pathOf(key);
    const partial = this.pathOf(`partial/${randomUUID()}`);
    try {
      for (const file of [target, partial]) await fs.mkdir(path.dirname(file), { recursive: true });
      await fs.writeFile(partial, content, { flush: true });
      await fs.rename(partial, target);
    } catch (error) {
      if (!UNWRITABLE.has(codeOf(error) ?? '')) throw error;
      throw new InputError(`Cannot write to the store ${this.location}: ${messageOf(error)}`);
    }
  }

  private pathOf(key: string): string {
    return path.join(this.location, key);
  }
}
