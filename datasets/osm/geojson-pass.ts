import type { Tags } from '../../core/map/classes.js';
import { isRing } from '../../core/map/geometry.js';
import { eachFeature, type Feature, geometriesOf } from '../geojson.js';
import { Harvest, type Job, type Yield } from './harvest.js';
import { select } from './selection.js';
import { Shelf } from './shelf.js';

/** Converters put the tags either among the properties or under `tags`. */
function tagsOf({ properties }: Feature): Tags {
  const nested = typeof properties?.tags === 'object' ? properties.tags : null;
  const pairs = Object.entries({ ...properties, ...nested }).flatMap(([key, value]) => {
    if (typeof value === 'boolean') return [[key, value ? 'yes' : 'no']];
    return value && typeof value === 'string' ? [[key, value]] : [];
  });
  return Object.fromEntries(pairs) as Tags;
}

/**
 * `osmium export` writes each closed way twice, as a line and as a polygon. So that it counts once,
 * a polygon keeps only the tags that make an area, and a closed line only the others.
 */
export async function readGeoJson({ job }: { job: Job }): Promise<Yield> {
  using shelf = new Shelf(job.scratch);
  const harvest = new Harvest(job, shelf);
  await eachFeature(job.file, (feature, index) => {
    harvest.tally.elements++;
    const tags = tagsOf(feature);
    const geometries = geometriesOf(feature.geometry);
    if (geometries.length === 0) harvest.tally.skipped++;

    for (const geometry of geometries) {
      const { shape, parts } = geometry;
      const selection = select(shape === 'point' ? 'node' : 'way', tags, job.portTag);
      if (!selection) continue;
      const isLoop = shape === 'line' && parts.every(isRing);
      if (selection.isPort && !isLoop) {
        harvest.addPort(String(feature.id ?? index + 1), tags.name, geometry);
      }
      if (selection.isCoastline && shape === 'line') harvest.addCoastline(geometry);
      const { areaTags, loopTags } = selection;
      harvest.addFeature(
        shape === 'area' ? areaTags : isLoop ? loopTags : selection.tags,
        geometry,
      );
    }
  });
  return harvest.finish();
}
