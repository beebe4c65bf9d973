/** Joins trips to ports, and turns them into flow per hour of operation. */
import { groupBy, sum } from '../collections.js';
import { InputError } from '../errors.js';
import { holds, type LatLon, metresBetween, WORLD } from '../map/box.js';
import { PointIndex } from '../map/point-index.js';
import type { Port } from './ports.js';

/** A station as a trip file names it. Days and hours count from 1970, on the operator's clock. */
export interface Stop {
  id: string | null;
  name: string | null;
  lat: number | null;
  lon: number | null;
  /** Departures and arrivals. */
  trips: number;
  days: number[];
}

/** What one trip file holds. */
export interface Usage {
  trips: number;
  /** The trips with no readable start time, which the rest leaves out. */
  undated: number;
  /** The hours in which a trip began. */
  hours: number[];
  stops: Stop[];
}

/** Ports get moved across the street, but a match further off than this is another port. */
const SAME_PLACE_METRES = 50;
const SAME_PORT_METRES = 400;

/** Longer than this with no trip anywhere, the system was closed, or the files skip that time. */
const LONGEST_LULL_HOURS = 24;
const DAY_MS = 86_400_000;

const idKey = (id: string): string => id.toLowerCase().replace(/^0+(?=.)|\.0$/g, '');
const nameKey = (name: string): string =>
  name
    .normalize('NFKC')
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]/gu, '');

function positionOf({ lat, lon }: Stop): LatLon | undefined {
  return lat !== null && lon !== null && holds(WORLD, { lat, lon }) ? { lat, lon } : undefined;
}

/** By name, id, second id, then position. A list's ids need not be the trips', so position has a veto. */
function matcherFor(ports: readonly Port[]): (stop: Stop) => Port | undefined {
  const byName = groupBy(ports, ({ name }) => nameKey(name ?? ''));
  const byId = groupBy(ports, ({ id }) => idKey(id));
  const byCode = groupBy(ports, ({ code }) => idKey(code ?? ''));
  const index = new PointIndex(ports);
  const only = (groups: Map<string, Port[]>, key: string): Port[] => {
    const found = (key && groups.get(key)) || [];
    return found.length === 1 ? found : [];
  };

  return (stop) => {
    // Mobi writes both in one column: "0004 Yaletown-Roundhouse Station".
    const [, prefix = '', rest = ''] = /^(\d{3,})\s+(.+)/.exec(stop.name ?? '') ?? [];
    const id = idKey(stop.id ?? prefix);
    const position = positionOf(stop);
    const named = [
      only(byName, nameKey(stop.name ?? '')),
      only(byId, id),
      only(byCode, id),
      only(byName, nameKey(rest)),
    ]
      .flat()
      .find((port) => !position || metresBetween(port, position) <= SAME_PORT_METRES);
    if (named || !position) return named;
    const nearest = index.nearest(position);
    return nearest.metres <= SAME_PLACE_METRES ? ports[nearest.index] : undefined;
  };
}

/** How many hours of each day the system was running. */
function hoursByDay(usages: readonly Usage[]): Map<number, number> {
  const active = [...new Set(usages.flatMap(({ hours }) => hours))].sort((a, b) => a - b);
  const running = new Map<number, number>();
  active.forEach((hour, i) => {
    const next = active.at(i + 1) ?? Infinity;
    const end = next - hour <= LONGEST_LULL_HOURS ? next : hour + 1;
    for (let each = hour; each < end; each++) {
      const day = Math.floor(each / 24);
      running.set(day, (running.get(day) ?? 0) + 1);
    }
  });
  return running;
}

/** A port was in operation on every day within three of one of its trips. */
function hoursOfOperation(days: readonly number[], running: Map<number, number>): number {
  const open = new Set(days.flatMap((day) => [-3, -2, -1, 0, 1, 2, 3].map((shift) => day + shift)));
  return sum([...open].map((day) => running.get(day) ?? 0));
}

/** A station with no id or name is wherever a dockless bike was left. */
const isStation = ({ id, name }: Stop): boolean => id !== null || name !== null;

/** The ports that trips with coordinates name, for an operator that publishes no list. */
export function portsFromTrips(usages: readonly Usage[]): Port[] {
  const ports = new Map<string, Port>();
  for (const stop of usages.flatMap(({ stops }) => stops).filter(isStation)) {
    const position = positionOf(stop);
    const id = stop.id ?? stop.name ?? '';
    if (position) ports.set(idKey(id), { id, name: stop.name ?? undefined, ...position });
  }
  if (ports.size === 0)
    throw new InputError(
      'The trips name no station with its coordinates, so they need a list of ports: --ports.',
    );
  return [...ports.values()];
}

/** Gives each port with trips its flow and, unless it has one, the day of its first trip as `opened`. */
export function withTrips(
  ports: readonly Port[],
  usages: readonly Usage[],
): { ports: Port[]; notes: string[] } {
  const match = matcherFor(ports);
  const stops = usages.flatMap((usage) => usage.stops);
  const byPort = groupBy(stops, match);
  const strays = byPort.get(undefined) ?? [];
  const tripsOf = (some: readonly Stop[]): number => sum(some.map(({ trips }) => trips));
  const busiest = strays
    .filter(isStation)
    .sort((a, b) => b.trips - a.trips)
    .at(0);
  const example = busiest ? `, such as ${JSON.stringify(busiest.name ?? busiest.id)}` : '';
  if (strays.length === stops.length)
    throw new InputError(
      `No station of the trips${example}, matches a port by id, name or position.`,
    );

  const running = hoursByDay(usages);
  const joined = ports.map((port): Port => {
    const own = byPort.get(port);
    if (!own) return port;
    const days = [...new Set(own.flatMap((stop) => stop.days))].sort((a, b) => a - b);
    const opened = port.opened ?? new Date(days[0] * DAY_MS).toISOString().slice(0, 10);
    return { ...port, opened, flowPerHour: tripsOf(own) / hoursOfOperation(days, running) };
  });

  const total = sum(usages.map(({ trips }) => trips));
  const undated = sum(usages.map((usage) => usage.undated));
  const idle = ports.filter((port) => !byPort.has(port)).length;
  const notes = [
    undated && `Trips: ${undated} of ${total} have no start time.`,
    strays.length &&
      `Trips: ${tripsOf(strays)} of ${tripsOf(stops)} departures and arrivals match no port${example}.`,
    idle && `Trips: ${idle} of ${ports.length} ports have none.`,
  ];
  return { ports: joined, notes: notes.filter((note) => typeof note === 'string') };
}
