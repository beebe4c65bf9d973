/** Chooses the windows that a study embeds, and renders them as pieces of their own. */
import { groupBy } from '../collections.js';
import { InputError } from '../errors.js';
import { blockOf } from '../learn/blocks.js';
import { surveyWindows } from '../learn/sample.js';
import { type LatLon, metresBetween } from '../map/box.js';
import type { Cell } from '../map/grids.js';
import { type Piece, type Role, withRole } from '../map/pieces.js';
import { PointIndex } from '../map/point-index.js';
import { renderPieces } from '../map/render.js';
import { tileOf } from '../map/tiles.js';
import { quantile } from '../metrics.js';
import { seeded, shuffled } from '../random.js';
import type { Store } from '../store/store.js';
import type { StudySettings } from './settings.js';
import type { Study } from './study.js';

/** In a cohort, the ports' windows have the one role and the lattice cells the other. */
export const [PORTS, CELLS]: Role[] = ['published', 'learning'];

/** Fewer than this of a class leave too few to test on. */
export const ENOUGH = 10;
const DEFAULT_SAMPLE = 25_000;
const MAX_SPACED_PORTS = 3000;

const some = <T>(items: readonly T[], limit: number): T[] =>
  shuffled(items, seeded('cohort')).slice(0, limit);

/** The 10th percentile of the distances between two ports (section V). */
function spacingOf(ports: readonly LatLon[]): number {
  const sample = some(ports, MAX_SPACED_PORTS);
  const metres = sample.flatMap((a, i) => sample.slice(0, i).map((b) => metresBetween(a, b)));
  return Math.round(quantile(metres, 0.1));
}

async function chooseCells(
  store: Store,
  pieces: readonly Piece[],
  { cohort }: Study,
  ports: readonly Cell[],
  distance?: number,
): Promise<{ cells: Cell[]; notes: string[] }> {
  if (cohort === 'ports') return { cells: [], notes: [] };
  const { all, mapped, heldOut } = await surveyWindows(store, withRole(pieces, 'learning'));
  if (cohort === 'lattice') return { cells: all, notes: [] };
  if (cohort === 'held-out') {
    const cells = mapped.filter((cell) => heldOut.has(blockOf(cell)));
    if (cells.length > 0) return { cells, notes: [] };
    throw new InputError('The region is too small to hold out a block to test on. Widen it.');
  }

  const metres = distance ?? spacingOf(ports);
  const network = new PointIndex(ports);
  const cells = mapped.filter((cell) => !cell.isInWater && network.nearest(cell).metres >= metres);
  const found = `${cells.length} cells lie at least ${metres} m from every port`;
  if (cells.length >= ENOUGH) return { cells, notes: [`Candidates: ${found}.`] };
  throw new InputError(`Only ${found}. Widen the region, or lower --distance.`);
}

export async function renderCohort(
  store: Store,
  pieces: readonly Piece[],
  study: Study,
  ports: readonly Cell[],
  { sample, windows, distance }: StudySettings,
): Promise<{ cohort: Piece[]; notes: string[] }> {
  const limit = sample ?? windows ?? DEFAULT_SAMPLE;
  const { cells, notes } = await chooseCells(store, pieces, study, ports, distance);
  const members = [
    { role: PORTS, places: some(ports.filter(study.ports?.suit ?? Boolean), limit) },
    { role: CELLS, places: some(cells, limit) },
  ].map(({ role, places }) => ({ role, byTile: groupBy(places, tileOf) }));

  const cohort: Piece[] = [];
  for (const [tile, [{ shard }]] of groupBy(pieces, ({ tile }) => tile)) {
    const groups = members.map(({ role, byTile }) => ({
      roles: [role],
      cells: (byTile.get(tile) ?? []).map(({ id, lat, lon }) => ({ id, lat, lon })),
    }));
    cohort.push(...(await renderPieces(store, { tile, shard }, groups)));
  }
  return { cohort, notes };
}
