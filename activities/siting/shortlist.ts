/** Judges the user's own candidates, each by the window around its exact position. */
import { groupBy } from '../../core/collections.js';
import { InputError } from '../../core/errors.js';
import type { Model } from '../../core/learn/model.js';
import { boxAt, formatBox, holds } from '../../core/map/box.js';
import { CONTEXT_METRES } from '../../core/map/coverage.js';
import { cellColumns, type Piece, withRole } from '../../core/map/pieces.js';
import { tileOf, tilesNear } from '../../core/map/tiles.js';
import type { Settings } from '../../core/settings.js';
import { Adviser, checkHasSites, type RecommendedSite } from '../../core/siting/adviser.js';
import { sitesIn } from '../../core/siting/sites.js';
import { putTable } from '../../core/store/arrow.js';
import { getJsonObject, type ObjectKey, putJsonObject } from '../../core/store/objects.js';
import { Snapshot } from '../../core/store/snapshot.js';
import { readInput } from '../../datasets/inputs.js';
import { readPoints } from '../../datasets/points.js';
import type { Batch, Pieces, Plan } from '../types.js';

export interface Shortlist {
  store: string;
  name: string;
  snapshot: string;
  candidates: string;
}

export interface ShortlistPlan extends Pick<Plan, 'batches'> {
  settings: Settings;
  model: Model;
  /** The snapshot's lattice around the candidates. */
  surroundings: Pieces;
}

const MAX_CANDIDATES = 100_000;

export async function planShortlist(shortlist: Shortlist): Promise<ShortlistPlan> {
  const snapshot = await Snapshot.open(shortlist);
  checkHasSites(snapshot);
  const { store, manifest } = snapshot;
  const { coverage, model } = manifest;
  if (!model || !manifest.pieces) throw new Error('a snapshot with sites has a model and pieces');
  const lattice = withRole(await getJsonObject(store, manifest.pieces), 'context');
  const shards = new Map(lattice.map(({ tile, shard }) => [tile, shard]));

  const points = await readInput(shortlist.candidates, readPoints);
  if (points.length > MAX_CANDIDATES)
    throw new InputError(
      `A shortlist may have ${MAX_CANDIDATES} candidates. For more, use \`esle run --points\`.`,
    );

  // A reach of no size leaves out the lattice, which the snapshot already has.
  const batch: Batch = { shards: [], area: { box: coverage }, reach: boxAt(points[0]) };
  for (const [tile, own] of groupBy(points, tileOf)) {
    const shard = shards.get(tile);
    const stray = own.find((point) => !holds(coverage, point));
    if (stray || !shard) {
      const { id, lat, lon } = stray ?? own[0];
      const hint = holds(coverage, { lat: lon, lon: lat })
        ? ' Latitude and longitude look swapped.'
        : '';
      throw new InputError(
        `The candidate ${JSON.stringify(id)} at ${lat},${lon} lies outside ${manifest.region} (${formatBox(coverage)}).${hint}`,
      );
    }
    batch.shards.push({ tile, shard, points: await putTable(store, 'points', cellColumns(own)) });
  }

  const nearby = new Set(batch.shards.flatMap(({ tile }) => tilesNear(tile, CONTEXT_METRES)));
  const surroundings = lattice
    .filter(({ tile }) => nearby.has(tile))
    .map((piece): Piece => ({ ...piece, roles: ['context'] }));
  return {
    settings: { ...manifest.settings, store: shortlist.store },
    model,
    batches: [{ key: await putJsonObject(store, 'batch', batch), shards: batch.shards.length }],
    surroundings: await putJsonObject(store, 'pieces', surroundings),
  };
}

export async function judgeShortlist({
  pieces,
  ...address
}: Shortlist & { pieces: Pieces }): Promise<ObjectKey<RecommendedSite[]>> {
  const snapshot = await Snapshot.open(address);
  const { store } = snapshot;
  const published = withRole(await getJsonObject(store, pieces), 'published');
  const sites = (await Promise.all(published.map((piece) => sitesIn(store, piece)))).flat();
  return putJsonObject(store, 'shortlists', (await Adviser.open(snapshot)).recommend(sites));
}
