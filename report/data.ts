/** What the page gets from the snapshot. */

/** South, west, north and east, as Leaflet takes a box. */
export type Bounds = [[number, number], [number, number]];

export interface Sheet {
  bounds: Bounds;
  /** A data: URL. */
  image: string;
}

/** A cell or, in a large region, the mean of a district's cells. */
export interface Spot {
  id: string;
  /** Latitude and longitude. */
  centre: [number, number];
  outline: [number, number][];
  cells: number;
  /** The direction of its vector from the region's mean, as base64 of signed bytes. */
  vector: string;
  colour: string;
  counts: number[];
  amenities: [string, number][];
  score?: number;
  flow?: number;
  /** What happened there since the snapshot before. */
  change?: string;
}

export interface PortMarker {
  name: string;
  centre: [number, number];
  flow?: number;
}

export interface PageData {
  bounds: Bounds;
  sheets: Sheet[];
  classes: string[];
  spots: Spot[];
  ports: PortMarker[];
  sites: [number, number][];
}
