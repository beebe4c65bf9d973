import { InputError } from '../errors.js';
import { type Columns, doubles, integers, tableOf, texts } from '../store/arrow.js';
import { Database } from '../store/database.js';
import { formatOf, replaceFile, writeRelation } from '../store/export.js';
import type { RecommendedSite } from './adviser.js';

const NUMBERS = [
  'lat',
  'lon',
  'score',
  'agreement',
  'expected_flow',
  'flow_low',
  'flow_high',
  'metres_to_port',
] as const;

/** Writes GeoJSON, CSV or GeoParquet. Lists become text, which every GIS and spreadsheet can show. */
export async function exportSites(sites: readonly RecommendedSite[], file: string): Promise<void> {
  const format = formatOf(file);
  if (format === 'arrow') throw new InputError('Sites are written as .geojson, .csv or .parquet.');
  const columns: Columns = {
    rank: integers(sites.map(({ rank }) => rank)),
    cell_id: texts(sites.map(({ cell_id }) => cell_id)),
    ...Object.fromEntries(NUMBERS.map((name) => [name, doubles(sites.map((site) => site[name]))])),
    similar_ports: texts(sites.map(({ similar_ports }) => similar_ports.join('; '))),
    reasons: texts(sites.map(({ reasons }) => reasons.join('; '))),
    obstacle: texts(sites.map(({ obstacle }) => obstacle)),
  };
  using database = await Database.open();
  await database.load('sites', [tableOf(columns)]);
  await replaceFile(file, (partial) => writeRelation(database, 'sites', format, partial));
}
