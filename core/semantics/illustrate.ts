/** The paper's Figure 2: the places of a query in one row, and what was found below them. */
import { getOrAdd } from '../collections.js';
import type { LatLon } from '../map/box.js';
import { type Painter, painterOf } from '../map/painter.js';
import { type Panel, sheetAsPng, sheetAsSvg } from '../map/sheet.js';
import { tileOf } from '../map/tiles.js';
import { getJsonObject } from '../store/objects.js';
import type { Snapshot } from '../store/snapshot.js';
import { type Arithmetic, locateTerms, type Place, type Term } from './query.js';
import type { Neighbour } from './similar.js';

const MAX_SHOWN = 50;

export async function illustrate(
  snapshot: Snapshot,
  place: Place,
  arithmetic: Arithmetic,
  found: readonly Neighbour[],
  format: string,
): Promise<string | Uint8Array> {
  const { store, manifest } = snapshot;
  const pieces = manifest.pieces ? await getJsonObject(store, manifest.pieces) : [];
  const painters = new Map<number, Promise<Painter>>();
  const panel = async (cell: LatLon, caption: string): Promise<Panel> => {
    const piece = pieces.find(({ tile }) => tile === tileOf(cell));
    if (!piece) throw new Error(`no shard holds ${cell.lat},${cell.lon}`);
    const painter = await getOrAdd(painters, piece.tile, () => painterOf(store, piece));
    return { picture: painter.draw(cell), caption };
  };

  const { more = [], less = [] } = arithmetic;
  const classes = [...more.map((name) => ` + ${name}`), ...less.map((name) => ` − ${name}`)];
  const captionOf = ({ cell, sign }: Term, i: number): string => {
    if (i > 0) return `${sign > 0 ? '+' : '−'} ${cell.id}`;
    return classes.length > 0 ? `this${classes.join('')}` : cell.id;
  };
  const terms = (await locateTerms(snapshot, place, arithmetic)).map((term, i) =>
    panel(term.cell, captionOf(term, i)),
  );
  const results = found
    .slice(0, MAX_SHOWN)
    .map((cell) => panel(cell, `${cell.similarity.toFixed(3)}  ${cell.cell_id}`));
  const groups = await Promise.all([Promise.all(terms), Promise.all(results)]);
  return format === '.png' ? sheetAsPng(groups) : sheetAsSvg(groups);
}
