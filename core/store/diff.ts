/** What changed between two snapshots. */
import { InputError } from '../errors.js';
import { getTables } from './arrow.js';
import { Database, identifier } from './database.js';
import type { Snapshot } from './snapshot.js';

export interface CellChange {
  cell_id: string;
  lat: number;
  lon: number;
  change: 'added' | 'removed' | 'changed';
  /** What each class, and each `amenity=…`, gained or lost. */
  counts: Record<string, number>;
  /** The cosine distance between its vectors; null unless both come from one model. */
  distance: number | null;
}

export interface SiteMove {
  cell_id: string;
  lat: number;
  lon: number;
  /** Null where the cell was, or is, no site. */
  from: number | null;
  to: number | null;
}

export interface Diff {
  from: string;
  to: string;
  isSameModel: boolean;
  /** The largest changes first. */
  cells: CellChange[];
  /** Of the `topSites` best sites in either snapshot, those whose rank changed. */
  sites: SiteMove[];
}

const CELL_TABLES = ['cells', 'counts', 'pois', 'embeddings'];

/** Loads only the parts that differ, so the work follows the change and not the region's size. */
async function loadDiffering(
  database: Database,
  side: string,
  own: Snapshot,
  other: Snapshot,
): Promise<void> {
  const signaturesOf = (snapshot: Snapshot): string[] => {
    const tables = CELL_TABLES.map((name) => snapshot.partsOf(name));
    return tables[0].map((_, i) => tables.map((parts) => parts[i].key).join());
  };
  const shared = new Set(signaturesOf(other));
  const differs = signaturesOf(own).map((signature) => !shared.has(signature));
  for (const name of CELL_TABLES) {
    const parts = own.partsOf(name);
    const differing = parts.filter((_, i) => differs[i]);
    // With none, a part is loaded for its columns alone.
    await database.load(
      side + name,
      getTables(own.store, differing.length > 0 ? differing : [parts[0]]),
    );
    if (differing.length === 0) await database.run(`DELETE FROM ${identifier(side + name)}`);
  }
}

const tallies = (side: string, sign: number): string => `
  SELECT cell_id, kind, ${sign} * n AS n
  FROM (UNPIVOT ${side}counts ON COLUMNS(* EXCLUDE cell_id) INTO NAME kind VALUE n)
  UNION ALL SELECT cell_id, 'amenity=' || amenity, ${sign} * n FROM ${side}pois`;

const cellChanges = (isSameModel: boolean): string => `
  WITH deltas AS (
    SELECT cell_id, to_json(map(list(kind ORDER BY kind), list(n ORDER BY kind))) AS counts, sum(abs(n)) AS size
    FROM (SELECT cell_id, kind, sum(n)::INTEGER AS n FROM (${tallies('old_', -1)} UNION ALL ${tallies('new_', 1)})
          GROUP BY ALL)
    WHERE n != 0 GROUP BY cell_id
  ), moved AS (
    SELECT cell_id, ${isSameModel ? 'array_cosine_distance(a.vector, b.vector)' : 'NULL::FLOAT'} AS distance
    FROM old_embeddings a JOIN new_embeddings b USING (cell_id)
    WHERE ${isSameModel ? 'a.vector != b.vector' : 'false'}
  )
  SELECT cell_id, coalesce(b.lat, a.lat) AS lat, coalesce(b.lon, a.lon) AS lon,
    CASE WHEN a.lat IS NULL THEN 'added' WHEN b.lat IS NULL THEN 'removed' ELSE 'changed' END AS change,
    coalesce(counts::VARCHAR, '{}') AS counts,
    ${isSameModel ? "coalesce(distance, CASE WHEN change = 'changed' THEN 0 END)" : 'distance'} AS distance
  FROM old_cells a FULL JOIN new_cells b USING (cell_id)
    LEFT JOIN deltas USING (cell_id) LEFT JOIN moved USING (cell_id)
  WHERE change != 'changed' OR size IS NOT NULL OR moved.distance IS NOT NULL
  ORDER BY size DESC NULLS LAST, moved.distance DESC NULLS LAST, cell_id`;

const siteMoves = (top: number): string => `
  SELECT cell_id, coalesce(b.lat, a.lat) AS lat, coalesce(b.lon, a.lon) AS lon, a.rank AS "from", b.rank AS "to"
  FROM old_sites a FULL JOIN new_sites b USING (cell_id)
  WHERE least(a.rank, b.rank) <= ${top} AND a.rank IS DISTINCT FROM b.rank
  ORDER BY b.rank NULLS LAST, a.rank`;

export async function diffSnapshots(from: Snapshot, to: Snapshot, topSites = 100): Promise<Diff> {
  if (!Number.isSafeInteger(topSites)) throw new InputError('topSites must be a whole number.');
  using database = await Database.open();
  await loadDiffering(database, 'old_', from, to);
  await loadDiffering(database, 'new_', to, from);
  const isSameModel = from.manifest.model?.id === to.manifest.model?.id;
  const cells = await database.rows<Omit<CellChange, 'counts'> & { counts: string }>(
    cellChanges(isSameModel),
  );

  const hasSites = [from, to].every(({ tableNames }) => tableNames.includes('sites'));
  if (hasSites) {
    await database.load('old_sites', from.read('sites'));
    await database.load('new_sites', to.read('sites'));
  }
  return {
    from: from.manifest.id,
    to: to.manifest.id,
    isSameModel,
    cells: cells.map((cell) => ({
      ...cell,
      counts: JSON.parse(cell.counts) as CellChange['counts'],
    })),
    sites: hasSites ? await database.rows<SiteMove>(siteMoves(topSites)) : [],
  };
}
