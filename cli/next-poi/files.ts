import { writeFile } from 'node:fs/promises';
import { InputError, messageOf } from '../../core/errors.js';

export async function save(file: string, content: string | Uint8Array): Promise<void> {
  try {
    await writeFile(file, content);
  } catch (error) {
    throw new InputError(`Cannot write ${file}: ${messageOf(error)}`);
  }
}
