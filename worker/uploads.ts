/** A worker on another machine cannot see the caller's files, so they travel through the store. */
import { stat } from 'node:fs/promises';
import path from 'node:path';
import { InputError } from '../core/errors.js';
import { openStore } from '../core/store/store.js';
import { blaming, fetchInput, hashFile } from '../datasets/inputs.js';
import { log } from '../infra/log.js';

/** The most that S3 takes in one request. */
const MAX_UPLOAD_BYTES = 5 * 2 ** 30;

/** Every location is absolute before a job starts, which tells paths from other text. */
export function localFilesOf(settings: { store: string }): string[] {
  const files = new Set<string>();
  JSON.stringify(settings, (_, value: unknown) => {
    if (typeof value === 'string' && path.isAbsolute(value) && value !== settings.store)
      files.add(value);
    return value;
  });
  return [...files];
}

async function upload(location: string, file: string): Promise<string> {
  const { size } = await stat(await blaming(file, () => fetchInput(file, '')));
  if (size > MAX_UPLOAD_BYTES) {
    throw new InputError(
      `${file} is over 5 GiB, the most that is uploaded for a run. Give its URL.`,
    );
  }
  const store = await openStore(location);
  const key = `uploads/${await hashFile(file)}/${path.basename(file)}`;
  log.info({ file, bytes: size }, `Copying ${file} to the store, for the workers`);
  await store.putFile(key, file);
  return `${store.location}/${key}`;
}

/** The same settings, with a copy in the store in place of each local file. */
export async function withUploads<Settings extends { store: string }>(
  settings: Settings,
): Promise<Settings> {
  const copies = new Map<unknown, string>();
  for (const file of localFilesOf(settings)) copies.set(file, await upload(settings.store, file));
  return JSON.parse(
    JSON.stringify(settings),
    (_, value: unknown) => copies.get(value) ?? value,
  ) as Settings;
}
