import { serialize } from 'node:v8';
import { sampleWindows } from '../../core/learn/sample.js';
import { getJsonObject } from '../../core/store/objects.js';
import { Snapshot } from '../../core/store/snapshot.js';
import { Esle } from '../../test/support/cli.js';
import { realFile, TOKYO } from './measure.js';

/** Some of Tokyo's windows under each profile, as trainee.ts reads them. */
export async function tokyoWindows() {
  const esle = new Esle();
  await esle.json('run', '--osm', realFile(TOKYO), '--until', 'render');
  const { store, manifest } = await Snapshot.open({ store: esle.store });
  const pieces = await getJsonObject(store, manifest.pieces!);
  const sample = async (profile: 'fast' | 'paper', windows: number) =>
    (await sampleWindows(store, pieces, { profile, windows, dimensions: 0, seed: 0 })).examples;
  return serialize({ fast: await sample('fast', 2048), paper: await sample('paper', 128) });
}
