/** Fetches the raster tiles of one block. Each is stored as it arrives, and never asked for twice. */
import { InputError } from '../../core/errors.js';
import { type ObjectKey, putObject } from '../../core/store/objects.js';
import { once, recalled } from '../../core/store/steps.js';
import type { Store } from '../../core/store/store.js';
import { type Answer, type Exchanges, type Setback, setbackOf } from '../exchange.js';
import type { Block } from '../overpass/blocks.js';
import type { Success } from '../overpass/fetch.js';
import type { Xyz } from './xyz.js';

export interface TileSource {
  /** A template with {z}, {x} and {y}. */
  url: string;
  timeoutSeconds: number;
}

/** Raster tiles, and the shard under them. When that changes, they are out of date. */
export interface Sheet {
  tiles: Xyz[];
  shard?: ObjectKey;
}

export async function storedTile(
  store: Store,
  url: string,
  xyz: Xyz,
  shard?: ObjectKey,
): Promise<ObjectKey | undefined> {
  return (await recalled<{ key: ObjectKey }>(store, 'tiles', [url, xyz, shard]))?.key;
}

/** A decoder fills in what is missing from an image, so look for the format's own end. */
function isWholeImage(bytes: Uint8Array): boolean {
  const buffer = Buffer.from(bytes);
  const [head, tail] = [buffer.toString('latin1', 0, 12), buffer.subarray(-8).toString('latin1')];
  if (head.startsWith('\x89PNG')) return tail.startsWith('IEND');
  if (head.startsWith('\xff\xd8')) return tail.includes('\xff\xd9');
  return /^RIFF.{4}WEBP/s.test(head) && buffer.readUInt32LE(4) + 8 === buffer.length;
}

async function faultIn(url: string, answer: Answer): Promise<Setback | undefined> {
  if (answer.headers.has('x-blocked')) {
    throw new InputError(`${url} has blocked us, and sends a notice in place of each tile.`);
  }
  if (answer.status !== 200) return setbackOf(url, answer);
  const { loadImage } = await import('@napi-rs/canvas');
  const image = isWholeImage(answer.body) && (await loadImage(answer.body).catch(() => undefined));
  if (image && image.width === image.height) return undefined;
  return { kind: 'failed', reason: 'the reply is not a whole, square PNG, JPEG or WebP image' };
}

export async function fetchSheet(
  store: Store,
  { url, timeoutSeconds }: TileSource,
  exchanges: Exchanges,
  block: Block & Sheet,
): Promise<Success | Setback> {
  const { fillTemplate } = await import('./xyz.js');
  let hasAdvanced = false;
  const setBack = (xyz: Xyz, setback: Setback): Success | Setback =>
    // With a hundred requests to a block, a flaky server would soon use up its attempts.
    hasAdvanced && setback.kind === 'failed' && !setback.seconds
      ? { kind: 'replaced', blocks: [block] }
      : { ...setback, reason: `${fillTemplate('tile {z}/{x}/{y}', xyz)}: ${setback.reason}` };

  for (const xyz of block.tiles) {
    if (await storedTile(store, url, xyz, block.shard)) continue;
    const answer = await exchanges.send(fillTemplate(url, xyz), timeoutSeconds);
    if ('kind' in answer) return setBack(xyz, answer);
    const fault = await faultIn(url, answer);
    if (fault) return setBack(xyz, fault);
    await once(store, 'tiles', [url, xyz, block.shard], async () => ({
      key: await putObject(store, 'tile', 'image', answer.body),
    }));
    hasAdvanced = true;
  }
  return { kind: 'done' };
}
