import { chunked } from '../../core/collections.js';
import { InputError } from '../../core/errors.js';
import type { Box } from '../../core/map/box.js';
import type { Settings } from '../../core/settings.js';
import type { Part } from '../../core/store/arrow.js';
import { latestManifest } from '../../core/store/manifest.js';
import { getJsonObject, putJsonObject } from '../../core/store/objects.js';
import type { Store } from '../../core/store/store.js';
import { withRole } from '../../core/map/pieces.js';
import type { Pieces } from '../types.js';

/** Another region's lattice and ports, waiting to be embedded with this region's model. */
export interface RenderedTeacher {
  batches: { pieces: Pieces; shards: number }[];
  ports: Part;
  reach: Box;
}

const MAX_BATCHES = 8;

export async function findTeacher(
  store: Store,
  { name, profile }: Settings,
  region: string,
): Promise<RenderedTeacher> {
  const refuse = (cause: string): InputError => new InputError(`--ports-of ${region}: ${cause}.`);
  if (region === name) throw refuse('that is the region itself; give its ports with --ports');
  const manifest = await latestManifest(store, region);
  if (!manifest?.pieces) throw refuse(`${store.location} holds no such region`);
  const ports = manifest.tables.ports?.[0];
  if (!ports) throw refuse('it was run without --ports');
  if (manifest.settings.profile !== profile)
    throw refuse(`it was drawn for the ${manifest.settings.profile} profile, not ${profile}`);

  const lattice = withRole(await getJsonObject(store, manifest.pieces), 'context');
  const batches = chunked(lattice, Math.ceil(lattice.length / MAX_BATCHES)).map(async (pieces) => ({
    pieces: await putJsonObject(store, 'pieces', pieces),
    shards: pieces.length,
  }));
  return { batches: await Promise.all(batches), ports, reach: manifest.coverage };
}
