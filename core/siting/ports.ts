import type * as arrow from 'apache-arrow';
import type { LatLon } from '../map/box.js';
import { columnOf, type Columns, dates, doubles, texts } from '../store/arrow.js';

export interface Port extends LatLon {
  id: string;
  name?: string;
  /** YYYY-MM-DD. */
  opened?: string;
  /** Departures and arrivals in an hour of operation. */
  flowPerHour?: number;
}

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

export function portsOf(table: arrow.Table): Port[] {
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
