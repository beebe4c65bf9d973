import { InputError } from '../core/errors.js';
import type { Settings } from '../core/settings.js';
import type { Port } from '../core/siting/ports.js';
import { tableOf, texts } from '../core/store/arrow.js';
import { Database } from '../core/store/database.js';
import { type DateOrder, findDateOrder, timestampOf } from './dates.js';
import { isBlank, parseNumber, readPlaces } from './places.js';

export interface PortList {
  ports: Port[];
  rows: number;
  duplicates: number;
  withoutPosition: number;
}

const HEADERS = {
  id: [
    'port id',
    'station id',
    'id',
    'station number',
    'number',
    'code',
    'station code',
    'terminal name',
  ],
  code: ['short name', 'terminal name', 'station code', 'code', 'number', 'legacy id'],
  name: ['name', 'station name', 'port name', 'station', 'title'],
  opened: [
    'opened',
    'opening date',
    'open date',
    'date opened',
    'online date',
    'install date',
    'installed',
    'deployment year',
    'start date',
  ],
  flow: ['flow per hour'],
};

async function parseDays(
  dates: (string | undefined)[],
  preferred?: DateOrder,
): Promise<(string | undefined)[]> {
  if (dates.every((text) => !text)) return dates;
  using database = await Database.open();
  await database.load('dates', [tableOf({ opened: texts(dates) })]);
  const order = await findDateOrder(database, 'dates', 'opened', preferred);
  const days = await database.rows<{ day: string | null }>(
    `SELECT strftime(${timestampOf('opened', order)}, '%Y-%m-%d') AS day FROM dates`,
  );
  return days.map(({ day }, i) => {
    if (day || !dates[i]) return day ?? undefined;
    throw new InputError(
      `row ${i + 1} opened on ${JSON.stringify(dates[i])}, which is not a date.`,
    );
  });
}

export async function readPorts(
  file: string,
  { dateOrder, portColumns }: Pick<Settings, 'dateOrder' | 'portColumns'> = {},
): Promise<PortList> {
  const places = await readPlaces(file, HEADERS, portColumns);
  const opened = await parseDays(
    places.map(({ opened }) => (isBlank(opened) ? undefined : opened)),
    dateOrder,
  );

  const seen = new Set<string>();
  const ids = new Set<string>();
  const ports: Port[] = [];
  let duplicates = 0;
  for (const [index, { id: ownId, code, name, flow, position }] of places.entries()) {
    if (!position) continue;
    const identity = JSON.stringify([
      ownId ?? name,
      position.lat.toFixed(5),
      position.lon.toFixed(5),
    ]);
    if (seen.has(identity)) {
      duplicates++;
      continue;
    }
    seen.add(identity);

    // Lists that span several systems reuse ids.
    const base = ownId ?? name ?? String(ports.length + 1);
    let id = base;
    for (let copy = 2; ids.has(id); copy++) id = `${base}#${copy}`;
    ids.add(id);
    const flowPerHour = parseNumber(flow, `the flow in row ${index + 1}`);
    ports.push({
      id,
      ...(code && code !== id && { code }),
      name,
      ...position,
      opened: opened[index],
      flowPerHour,
    });
  }
  if (ports.length === 0) throw new InputError('no row has a position.');
  return {
    ports,
    rows: places.length,
    duplicates,
    withoutPosition: places.length - ports.length - duplicates,
  };
}
