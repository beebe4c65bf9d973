/** Immutable objects, each named by the SHA-256 of its bytes. */
import { createHash } from 'node:crypto';
import { CorruptionError, messageOf } from '../errors.js';
import type { Store } from './store.js';

/** `objects/<kind>/<sha256>.<extension>`. A JSON object's key carries the type of its content. */
export type ObjectKey<Content = unknown> = string & { readonly content?: Content };

const OBJECT_KEY = /objects\/[a-z_-]+\/([0-9a-f]{64})\.[a-z]+/g;

export function sha256(content: Uint8Array | string): string {
  return createHash('sha256').update(content).digest('hex');
}

export function checksumOf(key: ObjectKey): string {
  return key.replace(OBJECT_KEY, '$1');
}

/** The keys of all objects that a JSON value mentions. */
export function keysIn(value: unknown): ObjectKey[] {
  return [...new Set(JSON.stringify(value).match(OBJECT_KEY))];
}

export async function putObject(
  store: Store,
  kind: string,
  extension: string,
  bytes: Uint8Array,
): Promise<ObjectKey> {
  const key = `objects/${kind}/${sha256(bytes)}.${extension}`;
  await store.put(key, bytes);
  return key;
}

export const isSound = (key: ObjectKey, bytes: Uint8Array): boolean =>
  sha256(bytes) === checksumOf(key);

export async function getObject(store: Store, key: ObjectKey): Promise<Uint8Array> {
  const bytes = await store.get(key);
  if (bytes && isSound(key, bytes)) return bytes;
  const fault = bytes ? 'does not match its checksum' : 'is missing';
  const remedy = key.startsWith('objects/weights/')
    ? 'Restore it from a backup, or make a new model with `esle run --retrain`.'
    : '`esle run` rebuilds what the region needs.';
  throw new CorruptionError(`${key} in ${store.location} ${fault}. ${remedy}`);
}

const encodeJson = (value: unknown, indent?: number): Uint8Array =>
  Buffer.from(JSON.stringify(value, undefined, indent));

export async function putJsonObject<T>(
  store: Store,
  kind: string,
  value: T,
): Promise<ObjectKey<T>> {
  return (await putObject(store, kind, 'json', encodeJson(value))) as ObjectKey<T>;
}

export async function getJsonObject<T>(store: Store, key: ObjectKey<T>): Promise<T> {
  return JSON.parse(new TextDecoder().decode(await getObject(store, key))) as T;
}

/** Writes one of the few records that have a fixed name. */
export function writeRecord(store: Store, key: string, value: unknown): Promise<void> {
  return store.put(key, encodeJson(value, 2));
}

export async function readRecord<T>(store: Store, key: string): Promise<T | undefined> {
  const bytes = await store.get(key);
  try {
    return bytes && (JSON.parse(new TextDecoder().decode(bytes)) as T);
  } catch (error) {
    throw new CorruptionError(`${key} in ${store.location} is damaged: ${messageOf(error)}`);
  }
}
