/** Pictures from the user's tile server: which tiles the windows need, and cutting them out. */
import { type Image, loadImage } from '@napi-rs/canvas';
import pMap from 'p-map';
import { getOrAdd } from '../../core/collections.js';
import { CorruptionError } from '../../core/errors.js';
import { putPictures } from '../../core/map/picture.js';
import { cellsOf, type Piece } from '../../core/map/pieces.js';
import { type Tile, tileBox, tileOf, tilesNear } from '../../core/map/tiles.js';
import { getTable } from '../../core/store/arrow.js';
import {
  getJsonObject,
  getObject,
  type ObjectKey,
  putJsonObject,
} from '../../core/store/objects.js';
import { once, recalled } from '../../core/store/steps.js';
import { openStore, type Store } from '../../core/store/store.js';
import { DEFAULT_TIMEOUT_SECONDS } from '../../datasets/exchange.js';
import { storedTile } from '../../datasets/tiles/fetch.js';
import { centreOfXyz, cropWindow, frameOf, type Xyz } from '../../datasets/tiles/xyz.js';
import type { Pieces, Run } from '../types.js';
import { type Agenda, agendaOf } from './agenda.js';

/** Half a window and half a raster tile: how far from a cell the centre of one under it can be. */
const REACH_METRES = 600;

export interface TileOrder {
  url: string;
  region: Pieces;
}

class Atlas {
  private readonly shards: Map<Tile, ObjectKey>;

  constructor(
    private readonly store: Store,
    private readonly url: string,
    region: Piece[],
  ) {
    this.shards = new Map(region.map(({ tile, shard }) => [tile, shard]));
  }

  shardAt(tile: Tile): ObjectKey | undefined {
    return this.shards.get(tile);
  }

  recipeOf({ tile, cells }: Piece): unknown {
    return [this.url, cells, tilesNear(tile, REACH_METRES).map((near) => this.shardAt(near))];
  }

  keyOf(xyz: Xyz): Promise<ObjectKey | undefined> {
    return storedTile(this.store, this.url, xyz, this.shardAt(tileOf(centreOfXyz(xyz))));
  }

  async imageOf(xyz: Xyz): Promise<Image> {
    const key = await this.keyOf(xyz);
    if (!key) throw new CorruptionError(`A tile of ${this.url} is missing from the store.`);
    return loadImage(await getObject(this.store, key));
  }
}

/** A block is the raster tiles centred in one shard, so that no two blocks share one. */
export async function listTiles({ settings, url, region }: Run & TileOrder): Promise<Agenda> {
  const store = await openStore(settings.store);
  const pieces = await getJsonObject(store, region);
  const atlas = new Atlas(store, url, pieces);
  const wanted = new Map<Tile, Set<Xyz>>();
  for (const piece of pieces) {
    if (await recalled(store, 'tiles', atlas.recipeOf(piece))) continue;
    for (const cell of cellsOf(await getTable(store, piece.cells))) {
      for (const { xyz } of frameOf(cell).tiles) {
        getOrAdd(wanted, tileOf(centreOfXyz(xyz)), () => new Set()).add(xyz);
      }
    }
  }

  const left = [];
  for (const [tile, [...all]] of wanted) {
    const keys = await pMap(all, (xyz) => atlas.keyOf(xyz), { concurrency: 32 });
    const tiles = all.filter((_, i) => !keys[i]);
    const sheet = { tiles, shard: atlas.shardAt(tile) };
    if (tiles.length > 0) left.push({ box: tileBox(tile), splits: 0, ...sheet });
  }
  const timeoutSeconds = settings.requestTimeout ?? DEFAULT_TIMEOUT_SECONDS;
  return agendaOf(settings, { url, timeoutSeconds }, { left, total: wanted.size });
}

/** Gives each piece of a batch its `pictures`. */
export async function cropTiles(
  input: TileOrder & { store: string; batch: Pieces },
): Promise<Pieces> {
  const store = await openStore(input.store);
  const atlas = new Atlas(store, input.url, await getJsonObject(store, input.region));
  const pieces = await getJsonObject(store, input.batch);
  for (const piece of pieces) {
    piece.pictures = await once(store, 'tiles', atlas.recipeOf(piece), async () => {
      const images = new Map<Xyz, Promise<Image>>();
      const imageOf = (xyz: Xyz): Promise<Image> => getOrAdd(images, xyz, () => atlas.imageOf(xyz));
      const cells = cellsOf(await getTable(store, piece.cells));
      const pictures = await pMap(cells, (cell) => cropWindow(cell, imageOf), { concurrency: 1 });
      return putPictures(store, pictures);
    });
  }
  return putJsonObject(store, 'pieces', pieces);
}
