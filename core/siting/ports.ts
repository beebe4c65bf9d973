import type * as arrow from 'apache-arrow';
import type { LatLon } from '../map/box.js';
import {
  columnOf,
  type Columns,
  dates,
  doubles,
  getTable,
  type Part,
  texts,
} from '../store/arrow.js';
import type { Store } from '../store/store.js';

export interface Port extends LatLon {
  id: string;
  /** A second id, such as GBFS's `short_name`, that trips may use. It is not stored. */
  code?: string;
  name?: string;
  /** YYYY-MM-DD. */
  opened?: string;
  /** Departures and arrivals in an hour of operation. */
  flowPerHour?: number;
}

const FIRST_DAYS_MS = 60 * 86_400_000;

export function portColumns(ports: readonly Port[]): Columns {
  return {
    port_id: texts(ports.map(({ id }) => id)),
    name: texts(ports.map(({ name }) => name)),
    lat: doubles(ports.map(({ lat }) => lat)),
    lon: doubles(ports.map(({ lon }) => lon)),
    opened: dates(ports.map(({ opened }) => (opened ? new Date(opened) : null))),
    flow_per_hour: doubles(ports.map(({ flowPerHour }) => flowPerHour)),
  };
}

function portsOf(table: arrow.Table): Port[] {
  const [lat, lon] = ['lat', 'lon'].map((name) => columnOf<number>(table, name));
  const [opened, flow] = ['opened', 'flow_per_hour'].map((name) =>
    columnOf<number | null>(table, name),
  );
  const names = columnOf<string | null>(table, 'name');
  return columnOf<string>(table, 'port_id').map((id, i) => ({
    id,
    name: names[i] ?? undefined,
    lat: lat[i],
    lon: lon[i],
    opened: opened[i] === null ? undefined : new Date(opened[i]).toISOString().slice(0, 10),
    flowPerHour: flow[i] ?? undefined,
  }));
}

/** None, where a region has no table of ports. */
export async function getPorts(store: Store, part?: Part): Promise<Port[]> {
  return part ? portsOf(await getTable(store, part)) : [];
}

/**
 * The ports that were open before a day: by default the median opening day. A port with no date
 * counts as old. Undefined when the dates do not tell old from new.
 */
export function portsOpenBefore(
  ports: readonly Port[],
  chosen?: string,
): { ports: Port[]; day: string } | undefined {
  const days = ports.flatMap(({ opened }) => opened ?? []).sort();
  if (days.length === 0) return undefined;
  // First trips put all the older ports on the first days of the files.
  const later = days
    .slice(days.length >> 1)
    .find((day) => Date.parse(day) - Date.parse(days[0]) > FIRST_DAYS_MS);
  const day = chosen ?? later;
  return day ? { ports: ports.filter(({ opened = '' }) => opened < day), day } : undefined;
}
