import { readFile, stat } from 'node:fs/promises';
import { InputError } from '../../core/errors.js';
import { encodeWeights } from '../../core/learn/parameters.js';
import { parseSafetensors } from '../../core/learn/pretrained.js';
import { type ObjectKey, putObject } from '../../core/store/objects.js';
import { openStore } from '../../core/store/store.js';
import { readInput } from '../../datasets/inputs.js';

/** Twice ResNet-152. */
const MAX_BYTES = 500e6;

/** Puts the user's starting weights in the store, where a trainer on any machine finds them. */
export async function importWeights(input: { store: string; file: string }): Promise<ObjectKey> {
  const weights = await readInput(input.file, async (file) => {
    if ((await stat(file)).size > MAX_BYTES)
      throw new InputError(`it is over ${MAX_BYTES / 1e6} MB, more than any ResNet.`);
    return parseSafetensors(await readFile(file));
  });
  return putObject(await openStore(input.store), 'weights', 'arrow', encodeWeights(weights));
}
