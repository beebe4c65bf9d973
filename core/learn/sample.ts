/** Chooses the windows that a model trains on. */
import pMap from 'p-map';
import { groupBy, range } from '../collections.js';
import { InputError } from '../errors.js';
import type { LatLon } from '../map/box.js';
import { hasLabel, LABELS } from '../map/labels.js';
import { type Piece, type RenderedCell, renderedCellsOf } from '../map/pieces.js';
import { isUniform } from '../map/picture.js';
import { type Random, seeded, shuffled } from '../random.js';
import { getTable, matrixOf, type Part, rowOf, vectorOf } from '../store/arrow.js';
import type { Store } from '../store/store.js';
import { blockOf, chooseHeldOut, staysClearOf } from './blocks.js';
import type { Image } from './images.js';
import type { Profile, Recipe } from './model.js';
import { PROFILES } from './profiles.js';

export interface Example extends LatLon {
  image: Image;
  counts: Int32Array;
  measures: Float32Array;
}

export interface Sample {
  examples: Example[];
  trainedBlocks: number[];
}

interface Candidate extends RenderedCell {
  piece: Piece;
  row: number;
  /** One bit for each of LABELS. */
  labels: number;
}

const BLANK_SHARE = 0.02;

/** Loaded late, as the `fast` profile has no use for its graphics library. */
const loadPainter = (): Promise<typeof import('../map/painter.js')> => import('../map/painter.js');

/** The part that holds the piece's images, in its column `raster`. */
export async function imagesOf(store: Store, piece: Piece, profile: Profile): Promise<Part> {
  return profile === 'fast' ? piece.rasters : (await loadPainter()).picturesOf(store, piece);
}

async function candidatesIn(store: Store, piece: Piece): Promise<Candidate[]> {
  const counts = matrixOf<Int32Array>(await getTable(store, piece.tallies), 'counts');
  return renderedCellsOf(await getTable(store, piece.cells)).map((cell, row) => {
    const own = rowOf(counts, row);
    const labels = LABELS.reduce((bits, label, i) => bits | (+hasLabel(label, own) << i), 0);
    return { ...cell, piece, row, labels };
  });
}

/** Draws without replacement, favouring a window by its rarest label (Efraimidis and Spirakis). */
function draw(candidates: Candidate[], count: number, random: Random): Candidate[] {
  if (candidates.length <= count) return candidates;
  const bits = range(LABELS.length).map((i) => 1 << i);
  const frequencies = bits.map((bit) => candidates.filter(({ labels }) => labels & bit).length);
  const lots = Float64Array.from(candidates, ({ labels }) => {
    const rarest = Math.min(...frequencies.filter((_, i) => labels & bits[i]));
    return -Math.log(1 - random()) * Math.sqrt(rarest);
  });
  const limit = lots.toSorted()[count];
  return candidates.filter((_, i) => lots[i] < limit);
}

/** A picture of one colour teaches little, so all but a few are dropped (section II-A). */
function thinUniform(examples: Example[], random: Random): Example[] {
  const uniform = examples.filter(({ image }) => isUniform(image));
  const kept = Math.ceil(BLANK_SHARE * (examples.length - uniform.length));
  const dropped = new Set(shuffled(uniform, random).slice(Math.max(1, kept)));
  return examples.filter((example) => !dropped.has(example));
}

/** Every window, those with map features, and the blocks that training leaves alone. */
export async function surveyWindows(
  store: Store,
  pieces: readonly Piece[],
): Promise<{ all: Candidate[]; mapped: Candidate[]; heldOut: Set<number> }> {
  const all = (
    await pMap(pieces, (piece) => candidatesIn(store, piece), { concurrency: 8 })
  ).flat();
  const mapped = all.filter(({ isBlank }) => !isBlank);
  if (mapped.length === 0) {
    throw new InputError(
      'There is nothing to train on: the area has no window with map features. ' +
        'Widen it, or embed it with the model of another region (--model).',
    );
  }

  // An area of a few blocks cannot spare one.
  const heldOut = chooseHeldOut(new Set(mapped.map(blockOf)));
  const clear = mapped.filter((window) => staysClearOf(heldOut, window));
  if (clear.length < mapped.length / 3) heldOut.clear();
  return { all, mapped, heldOut };
}

async function imagesAt(
  store: Store,
  piece: Piece,
  profile: Profile,
  windows: Candidate[],
): Promise<Image[]> {
  const part = profile === 'fast' ? piece.rasters : piece.pictures;
  if (part) {
    const images = vectorOf(await getTable(store, part), 'raster');
    return windows.map(({ row }) => new Uint8Array(images.get(row) as Image));
  }
  const painter = await (await loadPainter()).painterOf(store, piece);
  return windows.map((window) => painter.draw(window));
}

export async function sampleWindows(
  store: Store,
  pieces: readonly Piece[],
  { profile, seed, share, windows: limit = PROFILES[profile].maxWindows }: Recipe,
): Promise<Sample> {
  const { all, mapped, heldOut } = await surveyWindows(store, pieces);
  const isClear = (window: Candidate): boolean => staysClearOf(heldOut, window);
  const random = seeded('sample', seed);
  const chosen = draw(mapped.filter(isClear), limit, random);
  const blanks = all.filter((window) => window.isBlank && isClear(window));
  const windows = [...chosen, ...draw(blanks, Math.ceil(BLANK_SHARE * chosen.length), random)];

  const byPiece = await pMap(
    groupBy(windows, ({ piece }) => piece),
    async ([piece, rows]) => {
      const images = await imagesAt(store, piece, profile, rows);
      const tallies = await getTable(store, piece.tallies);
      // Copies, so that the rest of the piece can be freed.
      return rows.map(({ row, lat, lon }, i) => ({
        lat,
        lon,
        image: images[i],
        counts: rowOf(matrixOf<Int32Array>(tallies, 'counts'), row).slice(),
        measures: rowOf(matrixOf(tallies, 'measures'), row).slice(),
      }));
    },
    { concurrency: 8 },
  );
  let examples = profile === 'paper' ? thinUniform(byPiece.flat(), random) : byPiece.flat();
  if (share) examples = shuffled(examples, random).slice(0, Math.ceil(share * examples.length));
  const trainedBlocks = new Set(all.map(blockOf).filter((block) => !heldOut.has(block)));
  return { examples, trainedBlocks: [...trainedBlocks] };
}
