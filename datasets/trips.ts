/** Counts an operator's trips by station and day, in one pass of DuckDB over each file. */
import { InputError } from '../core/errors.js';
import type { Settings } from '../core/settings.js';
import type { TripField } from '../core/settings/siting.js';
import type { Stop, Usage } from '../core/siting/usage.js';
import { Database } from '../core/store/database.js';
import { type DateOrder, findDateOrder, timestampOf } from './dates.js';
import { type Layout, numberOf, openTable, queryFile, withOwnHeaders } from './tabular.js';
import { tablesIn } from './zip.js';

export type TripOptions = Pick<Settings, 'dateOrder' | 'tripColumns'>;

/** Left to itself, DuckDB keeps all of the file that it has read. */
const MEMORY_MB = 768;

const spelt = (sides: string[], ...endings: string[]): string[] =>
  endings.flatMap((ending) => sides.map((side) => `${side} ${ending}`));

const headersOf = (sides: string[]): string[][] => [
  spelt(sides, 'station id', 'station number', 'station code', 'port id'),
  spelt(sides, 'station name', 'port name', 'station'),
  spelt(sides, 'station latitude', 'lat', 'latitude'),
  spelt(sides, 'station longitude', 'lng', 'lon', 'longitude'),
];
const [startId, startName, startLat, startLon] = headersOf([
  'start',
  'from',
  'departure',
  'origin',
]);
const [endId, endName, endLat, endLon] = headersOf(['end', 'to', 'return', 'destination']);

const LAYOUT: Layout<TripField> = {
  headers: {
    time: [
      'started at',
      'start time',
      'start date',
      'start time ms',
      'departure',
      'departure time',
      'time',
    ],
    startId: [...startId, 'emplacement pk start'],
    startName,
    startLat,
    startLon,
    endId: [...endId, 'emplacement pk end'],
    endName,
    endLat,
    endLon,
  },
  required: [['time'], ['startId', 'startName', 'startLat'], ['endId', 'endName', 'endLat']],
};

/** A header that only one operator writes tells how that operator writes dates. */
const OPERATORS_ORDERS: Partial<Record<string, DateOrder>> = {
  'StartStation Id': 'dmy', // Transport for London
  'Start station number': 'dmy',
  'start station id': 'mdy', // Citi Bike and Bluebikes
  'Start Station ID': 'mdy',
  from_station_id: 'mdy', // Divvy
};

// Cutting the text down first leaves a few thousand dates to parse, however many trips there are.
const HOUR = String.raw`CASE WHEN length(time) IN (10, 13) AND TRY_CAST(time AS BIGINT) IS NOT NULL
  THEN (time[:10]::BIGINT // 3600 * 3600)::VARCHAR
  ELSE regexp_replace(time, ':\d\d(:\d\d(\.\d+)?)?', ':00:00') END`;
const DAY = String.raw`CASE WHEN length(hour) = 10 AND TRY_CAST(hour AS BIGINT) IS NOT NULL
  THEN (hour::BIGINT // 86400 * 86400)::VARCHAR
  ELSE regexp_replace(hour, '[ T]+\d{1,2}:\d\d.*', '') END`;

/** A bike's own GPS scatters around its station, so a position is a key only where nothing else is. */
function tallyQuery(relation: string, hasStations: boolean): string {
  const keysOf = (side: string): string => `${side}Id, ${side}Name, ${side}Spot, day`;
  const columnsOf = (side: string): string =>
    `${numberOf(`${side}Lat`)} AS ${side}Y, ${numberOf(`${side}Lon`)} AS ${side}X,
     ${hasStations ? 'NULL' : `[round(${side}Y, 4), round(${side}X, 4)]`} AS ${side}Spot`;
  const middle = (axis: string): string =>
    `CASE WHEN grouping(startId) = 0 THEN avg(nullif(start${axis}, 0)) ELSE avg(nullif(end${axis}, 0)) END`;
  return `CREATE TABLE tally AS
    SELECT grouping(hour) = 0 AS isHour, coalesce(hour, day) AS time, count(*) AS trips,
      coalesce(startId, endId) AS id, coalesce(startName, endName) AS name, ${middle('Y')} AS lat, ${middle('X')} AS lon
    FROM (SELECT *, ${DAY} AS day FROM (SELECT *, ${HOUR} AS hour, ${columnsOf('start')}, ${columnsOf('end')} FROM ${relation}))
    GROUP BY GROUPING SETS ((${keysOf('start')}), (${keysOf('end')}), (hour))`;
}

async function readTable(
  file: string,
  { dateOrder, tripColumns = {} }: TripOptions,
): Promise<Usage> {
  using database = await Database.open(MEMORY_MB);
  const { relation, found } = await openTable(database, file, {
    headers: withOwnHeaders(LAYOUT.headers, tripColumns),
    required: [
      ...LAYOUT.required,
      ...Object.keys(tripColumns).map((field) => [field as TripField]),
    ],
  });
  const hasStations = found.has('startId') || found.has('startName');
  await queryFile(database, tallyQuery(relation, hasStations));

  const times = '(SELECT DISTINCT time FROM tally)';
  const order = await findDateOrder(
    database,
    times,
    'time',
    dateOrder ?? OPERATORS_ORDERS[found.get('startId') ?? ''],
  );
  await database.run(`CREATE TABLE dated AS FROM tally
    LEFT JOIN (SELECT time, epoch(${timestampOf('time', order)})::BIGINT // 3600 AS hour FROM ${times}) USING (time)`);
  const [{ trips, undated, example }] = await database.rows<{
    trips: number;
    undated: number;
    example: string | null;
  }>(
    `SELECT coalesce(sum(trips), 0) AS trips, coalesce(sum(trips) FILTER (hour IS NULL), 0) AS undated,
       any_value(time) FILTER (hour IS NULL) AS example FROM dated WHERE isHour`,
  );
  if (trips === 0) throw new InputError('it has no trips.');
  if (2 * undated > trips)
    throw new InputError(
      `the column "${found.get('time')}" does not hold dates: one row has ${JSON.stringify(example ?? '')}.`,
    );

  const hours = await database.rows<{ hour: number }>(
    'SELECT DISTINCT hour FROM dated WHERE isHour AND hour IS NOT NULL ORDER BY 1',
  );
  const stops = await database.rows<Stop>(
    `SELECT id, name, sum(trips) AS trips, round(median(lat), 6) AS lat, round(median(lon), 6) AS lon,
       list_sort(list(DISTINCT hour // 24)) AS days
     FROM dated WHERE NOT isHour AND hour IS NOT NULL
     GROUP BY id, name ${hasStations ? '' : ', round(dated.lat, 4), round(dated.lon, 4)'} ORDER BY ALL`,
  );
  return { trips, undated, hours: hours.map(({ hour }) => hour), stops };
}

/** One usage for each table in the file. */
export async function readTrips(file: string, options: TripOptions = {}): Promise<Usage[]> {
  const usages: Usage[] = [];
  const strangers: InputError[] = [];
  for await (const table of tablesIn(file)) {
    try {
      usages.push(await readTable(table.file, options));
    } catch (error) {
      if (!(error instanceof InputError) || !table.entry) throw error;
      const named = new InputError(`${table.entry}: ${error.message}`);
      // Some operators put their list of stations in the same archive.
      if (/station/i.test(table.entry) && !/trip/i.test(table.entry.split('/').at(-1) ?? ''))
        strangers.push(named);
      else throw named;
    }
  }
  if (usages.length === 0) throw strangers[0];
  return usages;
}
