/** A site is a window with all that the site models know of it. */
import { cellToLatLng, latLngToCell } from 'h3-js';
import pMap, { pMapIterable } from 'p-map';
import { type Box, holds, type LatLon } from '../map/box.js';
import { LATTICE_RESOLUTION } from '../map/grids.js';
import { hasLabel, LABELS } from '../map/labels.js';
import { MEASURES } from '../map/measures.js';
import { partOf, type Piece, type RenderedCell, renderedCellsOf, withRole } from '../map/pieces.js';
import { PointIndex } from '../map/point-index.js';
import { seeded } from '../random.js';
import { getTable, matrixOf, rowOf } from '../store/arrow.js';
import type { Store } from '../store/store.js';
import type { Features } from './linear.js';

export interface Site extends RenderedCell {
  /** `vector`, then `context`. */
  embedding: Features;
  /** The MEASURES of the window, then of its surroundings at each radius. */
  measures: Features;
  /** How far each measure is above its mean next door: ports go to the best block of a street. */
  contrast: Features;
  labels: Features;
}

/** A region's mapped lattice and its ports: what there is to learn from. */
export interface Territory {
  pieces: readonly Piece[];
  /** As far as the source has data. */
  reach: Box;
  ports: readonly LatLon[];
}

/** A cell this close to a port is within the network's reach. */
export const SERVED_METRES = 1000;

/** A window this near the extract's edge is partly empty for no reason on the ground. */
const EDGE_DEGREES = 0.004;
/** Of the cells within the network's reach, and again of those beyond it. */
const MAX_EXAMPLES = 20_000;

export const latticeCellOf = ({ lat, lon }: LatLon): string =>
  latLngToCell(lat, lon, LATTICE_RESOLUTION);

export function latticeCentreOf(cell: string): LatLon {
  const [lat, lon] = cellToLatLng(cell);
  return { lat, lon };
}

const CORE_ROADS = MEASURES.findIndex(({ kind, of }) => kind === 'road' && of === 'core');

/** Why no port can stand there, if none can. */
export function obstacleAt({ isBlank, isInWater, measures }: Site): string | undefined {
  if (isInWater) return 'in water';
  if (isBlank) return 'nothing is mapped here';
  return measures[CORE_ROADS] > 0 ? undefined : 'off the street network';
}

function joined(first: Features, second: ArrayLike<number>): Features {
  const both = new Float32Array(first.length + second.length);
  both.set(first);
  both.set(second, first.length);
  return both;
}

export async function sitesIn(
  store: Store,
  piece: Piece,
  isWanted: (cell: RenderedCell) => boolean = () => true,
): Promise<Site[]> {
  const parts = [
    piece.cells,
    piece.tallies,
    partOf(piece, 'embeddings'),
    partOf(piece, 'surroundings'),
  ];
  const [cells, tallies, embeddings, surroundings] = await Promise.all(
    parts.map((part) => getTable(store, part)),
  );
  const [vectors, contexts] = ['vector', 'context'].map((name) => matrixOf(embeddings, name));
  const [own, around] = [tallies, surroundings].map((table) => matrixOf(table, 'measures'));
  const nextDoor = matrixOf(surroundings, 'next_door');
  const counts = matrixOf<Int32Array>(tallies, 'counts');
  const siteOf = (cell: RenderedCell, row: number): Site => ({
    ...cell,
    embedding: joined(rowOf(vectors, row), rowOf(contexts, row)),
    measures: joined(rowOf(own, row), rowOf(around, row)),
    contrast: rowOf(own, row).map((value, i) => value - nextDoor.values[row * own.width + i]),
    labels: new Float32Array(LABELS.map((label) => +hasLabel(label, rowOf(counts, row)))),
  });
  return renderedCellsOf(cells).flatMap((cell, row) => (isWanted(cell) ? siteOf(cell, row) : []));
}

/** The mapped lattice or, of a large region, a sample that spares the cells near the ports. */
export async function loadExamples(
  store: Store,
  { pieces, reach, ports }: Territory,
): Promise<Site[]> {
  const learning = withRole(pieces, 'learning');
  const network = new PointIndex(ports);
  const isServed = (cell: LatLon): boolean => network.within(cell, SERVED_METRES).length > 0;
  const mappedIn = async (piece: Piece): Promise<RenderedCell[]> =>
    renderedCellsOf(await getTable(store, piece.cells)).filter(({ isBlank }) => !isBlank);
  let [mapped, served] = [0, 0];
  for await (const cells of pMapIterable(learning, mappedIn, { concurrency: 8 })) {
    mapped += cells.length;
    served += cells.filter(isServed).length;
  }
  const isWanted = (cell: RenderedCell): boolean => {
    const lot = seeded(cell.id)();
    return (
      !cell.isBlank &&
      (lot < MAX_EXAMPLES / mapped || (lot < MAX_EXAMPLES / served && isServed(cell)))
    );
  };
  const sites = await pMap(learning, (piece) => sitesIn(store, piece, isWanted), {
    concurrency: 4,
  });

  const { west, south, east, north } = reach;
  const interior = {
    west: west + EDGE_DEGREES,
    south: south + EDGE_DEGREES,
    east: east - EDGE_DEGREES,
    north: north - EDGE_DEGREES,
  };
  const canSpareEdge = ports.some((port) => holds(interior, port));
  return sites.flat().filter((site) => !canSpareEdge || holds(interior, site));
}
