/** The colours and widths of OpenStreetMap's standard map at zoom 16, without labels or patterns. */
import type { Tags } from './classes.js';
import type { Shape } from './geometry.js';

export interface Paint {
  /** Higher levels cover lower ones. */
  level: number;
  fill?: string;
  stroke?: string;
  /** Of the stroke, or of a point's dot, in pixels at zoom 16. */
  width?: number;
  dashes?: number[];
}

export const LAND = '#f2efe9';
export const WATER = '#aad3df';

const [GROUND, GREEN, WET, BUILT, CASING, STREET, RAIL, SYMBOL] = [0, 1, 2, 3, 4, 5, 6, 7];

const area = (level: number, fill: string): Paint[] => [{ level, fill }];
const line = (level: number, stroke: string, width: number, dashes?: number[]): Paint[] => [
  { level, stroke, width, dashes },
];
const road = (rank: number, colour: string, casing: string, width: number): Paint[] => [
  ...line(CASING, casing, width),
  ...line(STREET + rank / 10, colour, width - 1.3),
];

/** By `key=value`, or by key for any other value. */
type Sheet = Partial<Record<string, Paint[]>>;

const sheet = (key: string, ...rules: [values: string, paints: Paint[]][]): Sheet =>
  Object.fromEntries(
    rules.flatMap(([values, paints]) =>
      values.split(' ').map((value) => [value === '*' ? key : `${key}=${value}`, paints]),
    ),
  );

const AREAS: Sheet = {
  ...sheet(
    'landuse',
    ['residential', area(GROUND, '#e0dfdf')],
    ['commercial', area(GROUND, '#f2dad9')],
    ['retail', area(GROUND, '#ffd6d1')],
    ['industrial', area(GROUND, '#ebdbe8')],
    ['farmland', area(GROUND, '#eef0d5')],
    ['forest', area(GREEN, '#add19e')],
    ['meadow', area(GREEN, '#cdebb0')],
  ),
  ...sheet(
    'natural',
    ['wood', area(GREEN, '#add19e')],
    ['grassland', area(GREEN, '#cdebb0')],
    ['water', area(WET, WATER)],
  ),
  ...sheet('leisure', ['park', area(GREEN, '#c8facc')], ['playground', area(GREEN, '#dffce2')]),
  ...sheet(
    'amenity',
    ['school kindergarten college university hospital', area(GREEN, '#ffffe5')],
    ['parking', area(GREEN, '#eeeeee')],
  ),
  ...sheet('aeroway', ['*', area(GROUND, '#e9e7e2')], ['apron', area(GREEN, '#dadae0')]),
  ...sheet('highway', ['*', area(WET, '#dddde8')]),
  building: [{ level: BUILT, fill: '#d9d0c9', stroke: '#b9a99c', width: 0.75 }],
};

const LINES: Sheet = {
  ...sheet(
    'highway',
    ['motorway motorway_link', road(6, '#e892a2', '#dc2a67', 10)],
    ['trunk trunk_link', road(5, '#f9b29c', '#c84e2f', 10)],
    ['primary primary_link', road(4, '#fcd6a4', '#a06b00', 10)],
    ['secondary secondary_link', road(3, '#f7fabf', '#707d05', 10)],
    ['tertiary tertiary_link', road(2, '#ffffff', '#8f8f8f', 10)],
    ['*', road(1, '#ffffff', '#bbbbbb', 6)],
    ['service', road(0, '#ffffff', '#bbbbbb', 3.5)],
    ['pedestrian', road(0, '#dddde8', '#999999', 6)],
    ['footway path steps bridleway', line(STREET, '#fa8072', 1.3, [3, 3])],
    ['cycleway', line(STREET, '#0000ff', 0.9, [3, 3])],
    ['track', line(STREET, '#996600', 1.5, [5, 4])],
  ),
  ...sheet(
    'railway',
    ['rail', [...line(RAIL, '#707070', 3), ...line(RAIL + 0.5, '#ffffff', 1, [8, 8])]],
    ['light_rail tram monorail narrow_gauge', line(RAIL, '#666666', 2)],
    ['subway', line(RAIL, '#999999', 2, [5, 3])],
  ),
  ...sheet('waterway', ['river canal', line(WET, WATER, 6)], ['*', line(WET, WATER, 3)]),
  ...sheet('aeroway', ['runway', line(WET, '#bbbbcc', 24)], ['*', line(WET, '#bbbbcc', 8)]),
};

const dot = (fill: string, width: number): Paint[] => [{ level: SYMBOL, fill, width }];

const POINTS: Sheet = {
  ...sheet('natural', ['peak', dot('#d08f55', 8)]),
  ...sheet('railway', ['station halt', dot('#7981b0', 9)]),
  ...sheet('highway', ['bus_stop', dot('#0092da', 4)]),
  ...sheet('aeroway', ['*', dot('#8461c4', 6)]),
};

const SHEETS: Record<Shape, Sheet> = { area: AREAS, line: LINES, point: POINTS };

export function paintsOf(tags: Tags, shape: Shape): Paint[] {
  const rules = SHEETS[shape];
  return Object.entries(tags).flatMap(
    ([key, value]) => rules[`${key}=${value}`] ?? rules[key] ?? [],
  );
}
