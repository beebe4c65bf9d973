import { z } from 'zod';
import { file, location, meta, regionName } from './fields.js';

const PORT_FIELDS = ['id', 'code', 'name', 'lat', 'lon', 'opened', 'flow'] as const;
const TRIP_FIELDS = [
  'time',
  'startId',
  'startName',
  'startLat',
  'startLon',
  'endId',
  'endName',
  'endLat',
  'endLon',
] as const;

export type TripField = (typeof TRIP_FIELDS)[number];

const oneOrMore = <Item>(item: z.ZodType<Item>): z.ZodType<Item[]> =>
  z.preprocess((value) => [value].flat(), z.array(item).min(1).max(1000));

/** A mapping in the config, or "field=Header,field=Header" as a flag. */
const headersFor = <Field extends string>(
  fields: readonly [Field, ...Field[]],
): z.ZodType<Partial<Record<Field, string>>> =>
  z.preprocess(
    (value): unknown =>
      typeof value === 'string'
        ? Object.fromEntries(
            value.split(',').map((pair) => pair.split('=').map((text) => text.trim())),
          )
        : value,
    z.partialRecord(
      z.enum(fields),
      z.string().min(1),
      `expected a header for any of ${fields.join(', ')}`,
    ),
  );

export const sitingSettings = {
  ports: location
    .regex(/^(?!osm:)|^osm:[^=]+=./, 'expected osm:key=value')
    .optional()
    .meta(file('FILE', 'existing ports: a table, GBFS, GeoJSON or osm:key=value')),
  earlierPorts: location
    .optional()
    .meta(file('FILE', 'an older list of the ports, to test the model on their growth')),
  openedBefore: z.coerce
    .string()
    .transform((text) => (/^\d{4}$/.test(text) ? `${text}-01-01` : text))
    .pipe(z.iso.date('expected a year, or YYYY-MM-DD'))
    .optional()
    .meta(
      meta('DATE', 'or test on the ports opened since this date (default: about half of them)'),
    ),
  trips: oneOrMore(location)
    .optional()
    .meta(file('FILE...', "the ports' trips: CSV, gzip, zip or Parquet")),
  portsOf: oneOrMore(regionName)
    .optional()
    .meta(meta('REGION...', 'also learn from the ports of these regions of the store')),
  flowThreshold: z.coerce
    .number('expected a number')
    .positive()
    .optional()
    .meta(meta('N', 'the trips an hour above which a port is busy (default: the median)')),
  portColumns: headersFor(PORT_FIELDS)
    .optional()
    .meta(meta('MAP', 'headers of the port lists, as in id=Nr,lat=Breite')),
  tripColumns: headersFor(TRIP_FIELDS)
    .optional()
    .meta(meta('MAP', 'headers of the trip files, as in time=Begin,startId=From')),
  dateOrder: z
    .enum(['dmy', 'mdy'])
    .optional()
    .meta(meta('ORDER', 'how to read 01/02/2024: dmy or mdy')),
};
