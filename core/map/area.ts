import { type Box, facing, holds, intersection, type LatLon, toUnits } from './box.js';
import { encloses, type Path, touches, trimmed, vertexAt } from './geometry.js';

/** A box, narrowed to the inside of `rings` when there are any. */
export interface Area {
  box: Box;
  rings?: Path[];
}

export function areaHolds({ box, rings }: Area, point: LatLon): boolean {
  return holds(box, point) && (!rings || encloses(rings, ...vertexAt(facing(box, point))));
}

/** The part of the area inside the box, with only the vertices that matter there. */
export function areaWithin(area: Area, within: Box): Area | undefined {
  const box = intersection(area.box, within);
  if (!box || !area.rings) return box && { box };
  const outline = trimmed({ shape: 'area', parts: area.rings }, toUnits(box));
  return touches(outline, toUnits(box)) ? { box, rings: outline.parts } : undefined;
}
