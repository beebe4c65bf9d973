import { writeFile } from 'node:fs/promises';
import path from 'node:path';
import { InputError, messageOf } from '../../core/errors.js';
import type { Arithmetic } from '../../core/semantics/query.js';
import { findSimilar } from '../../core/semantics/similar.js';
import { Snapshot } from '../../core/store/snapshot.js';
import { addressFrom, type CommonFlags } from '../config.js';
import { printRows } from '../output.js';

export async function similar(
  place: string,
  flags: CommonFlags & Arithmetic & { count: number; picture?: string },
): Promise<void> {
  const { picture } = flags;
  const format = path.extname(picture ?? '').toLowerCase();
  if (picture !== undefined && format !== '.png' && format !== '.svg')
    throw new InputError('--picture: the name must end in .png or .svg.');

  const snapshot = await Snapshot.open(addressFrom(flags));
  const found = await findSimilar(snapshot, place, flags.count, flags);
  if (picture) {
    const { illustrate } = await import('../../core/semantics/illustrate.js');
    const sheet = await illustrate(snapshot, place, flags, found, format);
    await writeFile(picture, sheet).catch((error: unknown) => {
      throw new InputError(`--picture: ${messageOf(error)}`);
    });
  }
  printRows(flags.json, found);
}
