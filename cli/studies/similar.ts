import { findSimilar } from '../../core/semantics/similar.js';
import { Snapshot } from '../../core/store/snapshot.js';
import { addressFrom, type CommonFlags } from '../config.js';
import { printRows } from '../output.js';

export async function similar(
  place: string,
  flags: CommonFlags & { count: number },
): Promise<void> {
  const snapshot = await Snapshot.open(addressFrom(flags));
  printRows(flags.json, await findSimilar(snapshot, place, flags.count));
}
