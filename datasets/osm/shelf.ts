/**
 * Scratch space for what would not fit in memory. Each thread appends to a file of its own, and
 * any thread can read an item back from its slot.
 */
import { closeSync, fstatSync, openSync, readSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { threadId } from 'node:worker_threads';
import { getOrAdd, sum } from '../../core/collections.js';

/** Four numbers for each item: its key, the thread that wrote it, its offset and its length. */
export type Slots = Float64Array;

export const SLOT = 4;
const BUFFER_BYTES = 1 << 20;

const fileOf = (directory: string, thread: number): string =>
  path.join(directory, `shelf-${thread}`);

/** Joins slot lists in memory that all threads share. */
export function joinSlots(lists: readonly ArrayLike<number>[]): Slots {
  const joined = new Float64Array(
    new SharedArrayBuffer(8 * sum(lists.map(({ length }) => length))),
  );
  lists.reduce((offset, list) => (joined.set(list, offset), offset + list.length), 0);
  return joined;
}

export class Shelf implements Disposable {
  private readonly descriptors = new Map<number, number>();
  private readonly buffer = Buffer.allocUnsafe(BUFFER_BYTES);
  private buffered = 0;
  private end: number;

  constructor(private readonly directory: string) {
    this.descriptors.set(threadId, openSync(fileOf(directory, threadId), 'a+'));
    this.end = fstatSync(this.descriptorOf(threadId)).size;
  }

  /** Adds the item's slot to `slots`. It can be read once this shelf has been disposed of. */
  put(slots: number[], key: number, item: ArrayBufferView): void {
    const bytes = new Uint8Array(item.buffer, item.byteOffset, item.byteLength);
    slots.push(key, threadId, this.end, bytes.length);
    this.end += bytes.length;
    if (this.buffered + bytes.length > BUFFER_BYTES) this.flush();
    if (bytes.length > BUFFER_BYTES) writeFileSync(this.descriptorOf(threadId), bytes);
    else {
      this.buffer.set(bytes, this.buffered);
      this.buffered += bytes.length;
    }
  }

  get(slots: ArrayLike<number>, index: number, into?: Uint8Array): Uint8Array {
    const at = index * SLOT;
    const bytes = into ?? new Uint8Array(slots[at + 3]);
    readSync(this.descriptorOf(slots[at + 1]), bytes, 0, slots[at + 3], slots[at + 2]);
    return bytes;
  }

  [Symbol.dispose](): void {
    this.flush();
    for (const descriptor of this.descriptors.values()) closeSync(descriptor);
  }

  private flush(): void {
    writeFileSync(this.descriptorOf(threadId), this.buffer.subarray(0, this.buffered));
    this.buffered = 0;
  }

  private descriptorOf(thread: number): number {
    return getOrAdd(this.descriptors, thread, () => openSync(fileOf(this.directory, thread), 'r'));
  }
}
