import { z } from 'zod';
import { file, location, meta } from './fields.js';

export const sitingSettings = {
  ports: location
    .regex(/^(?!osm:)|^osm:[^=]+=./, 'expected osm:key=value')
    .optional()
    .meta(file('FILE', 'existing ports: a table, GBFS, GeoJSON or osm:key=value')),
  dateOrder: z
    .enum(['dmy', 'mdy'])
    .optional()
    .meta(meta('ORDER', 'how to read 01/02/2024: dmy or mdy')),
};
