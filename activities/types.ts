/** What workflows and activities hand each other: keys and small summaries, never data. */
import type { Area } from '../core/map/area.js';
import type { Box } from '../core/map/box.js';
import type { Coverage } from '../core/map/coverage.js';
import type { Grid } from '../core/map/grids.js';
import type { Piece } from '../core/map/pieces.js';
import type { Tile } from '../core/map/tiles.js';
import type { Settings } from '../core/settings.js';
import type { Part } from '../core/store/arrow.js';
import type { Source } from '../core/store/manifest.js';
import type { ObjectKey } from '../core/store/objects.js';
import type { StoredShard } from '../datasets/osm/seal.js';

export interface Run {
  settings: Settings;
}

/** The user's smaller files, checked and stored. */
export interface Inputs {
  area?: ObjectKey<Area>;
  points?: Part & { box: Box };
  ports?: Part;
  notes: string[];
}

export interface Crawl {
  source: Source;
  coverage: Coverage;
  shards: ObjectKey<StoredShard[]>;
  /** The elements with the port tag. */
  ports?: Part;
  notes?: string[];
}

export interface PlannedShard {
  tile: Tile;
  shard: ObjectKey;
  points?: Part;
}

/** The shards of one activity, and what is wanted of them. */
export interface Batch {
  shards: PlannedShard[];
  /** Absent when the cells are the user's points. */
  grid?: Grid;
  area: Area;
  /** How far the lattice goes, for `context`. */
  reach: Box;
}

export interface Plan {
  batches: { key: ObjectKey<Batch>; shards: number }[];
  /** The ports inside the area. */
  ports?: Part;
  notes: string[];
}

export type Pieces = ObjectKey<Piece[]>;

/** What a long activity sends with its heartbeats. */
export interface Advance {
  done: number;
  total: number;
  unit: string;
  /** What the trainer runs on. */
  device?: string;
}

export type Report = (advance: Advance) => void;
