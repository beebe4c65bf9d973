/**
 * Node locations on the shelf, in pages of 256 in order of id. Memory holds 32 bytes a page and a
 * cache of fixed size; the operating system keeps as many more pages as it has room for.
 */
import { floorIndex } from '../../core/collections.js';
import { InputError } from '../../core/errors.js';
import { type Shelf, SLOT, type Slots } from './shelf.js';

/** A node is its key as a double, then x and y as 32-bit integers. */
const NODE_BYTES = 16;
const PAGE_NODES = 256;
const PAGE_BYTES = PAGE_NODES * NODE_BYTES;
const CACHED_PAGES = 16_384;

/** Editors give new elements negative ids, which a sorted file lists first, by magnitude. */
export const keyOf = (id: number): number => (id > 0 ? id : -id - 2 ** 52);

export function unsortedError(): InputError {
  return new InputError('its elements are not sorted by id, or repeat. Run `osmium sort` on it.');
}

export class NodeWriter {
  readonly slots: number[] = [];
  lastKey = -Infinity;
  private readonly keys = new Float64Array(PAGE_BYTES / 8);
  private readonly coordinates = new Int32Array(this.keys.buffer);
  private count = 0;

  constructor(private readonly shelf: Shelf) {}

  add(id: number, x: number, y: number): void {
    const key = keyOf(id);
    if (key <= this.lastKey) throw unsortedError();
    this.keys[2 * this.count] = this.lastKey = key;
    this.coordinates[4 * this.count + 2] = x;
    this.coordinates[4 * this.count + 3] = y;
    if (++this.count === PAGE_NODES) this.flush();
  }

  flush(): void {
    if (this.count === 0) return;
    this.shelf.put(this.slots, this.keys[0], this.keys.subarray(0, 2 * this.count));
    this.count = 0;
  }
}

export class NodeReader {
  private readonly cache: Uint8Array;
  private readonly keys: Float64Array;
  private readonly coordinates: Int32Array;
  private readonly cachedPages: Int32Array;

  /** The open page: where it lies in the cache, in nodes, and the keys that it answers for. */
  private start = 0;
  private count = 0;
  private firstKey = Infinity;
  private lastKey = -Infinity;

  constructor(
    private readonly shelf: Shelf,
    private readonly slots: Slots,
  ) {
    this.cachedPages = new Int32Array(Math.min(CACHED_PAGES, slots.length / SLOT)).fill(-1);
    this.cache = new Uint8Array(this.cachedPages.length * PAGE_BYTES);
    this.keys = new Float64Array(this.cache.buffer);
    this.coordinates = new Int32Array(this.cache.buffer);
  }

  /** Appends the node's x and y to the path, unless the file lacks that node. */
  appendTo(path: number[], id: number): boolean {
    const key = keyOf(id);
    if ((key < this.firstKey || key > this.lastKey) && !this.openPageOf(key)) return false;

    // Ids rise by at least one, so the node is no further in than this; in a dense run, just here.
    let high = this.start + Math.min(this.count - 1, key - this.firstKey);
    if (this.keys[2 * high] !== key) {
      for (let low = this.start; low < high;) {
        const middle = (low + high) >> 1;
        if (this.keys[2 * middle] < key) low = middle + 1;
        else high = middle;
      }
      if (this.keys[2 * high] !== key) return false;
    }
    path.push(this.coordinates[4 * high + 2], this.coordinates[4 * high + 3]);
    return true;
  }

  private openPageOf(key: number): boolean {
    const page = floorIndex(this.slots, SLOT, this.slots.length / SLOT, key);
    if (page < 0) return false;
    const line = page % CACHED_PAGES;
    if (this.cachedPages[line] !== page) {
      this.shelf.get(this.slots, page, this.cache.subarray(line * PAGE_BYTES));
      this.cachedPages[line] = page;
    }
    this.start = line * PAGE_NODES;
    this.count = this.slots[page * SLOT + 3] / NODE_BYTES;
    this.firstKey = this.keys[2 * this.start];
    this.lastKey = this.keys[2 * (this.start + this.count - 1)];
    return true;
  }
}
