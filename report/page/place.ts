/** The panel that describes the selected place. */
import * as L from 'leaflet';
import type { PageData, Sheet, Spot } from '../data.js';
import { element } from './dom.js';

const WINDOW_METRES = 500;

/** The basemap's sheets, shifted so that only the place's window shows. */
function pictureOf(spot: Spot, sheets: readonly Sheet[]): HTMLElement {
  const window =
    spot.cells > 1 ? L.latLngBounds(spot.outline) : L.latLng(spot.centre).toBounds(WINDOW_METRES);
  const across = (degrees: number): string =>
    `${(100 * degrees) / (window.getEast() - window.getWest())}%`;
  const down = (degrees: number): string =>
    `${(100 * degrees) / (window.getNorth() - window.getSouth())}%`;
  const images = sheets
    .filter(({ bounds }) => window.intersects(bounds))
    .map(({ image, bounds: [[south, west], [north, east]] }) => {
      const sheet = element('img', { src: image, alt: '' });
      Object.assign(sheet.style, {
        left: across(west - window.getWest()),
        top: down(window.getNorth() - north),
        width: across(east - west),
        height: down(north - south),
      });
      return sheet;
    });
  return element(
    'div',
    { className: 'picture', role: 'img', ariaLabel: 'The map around this place' },
    ...images,
  );
}

function listOf(title: string, entries: readonly (readonly [string, number])[]): HTMLElement {
  const text = entries.map(([name, n]) => `${n} ${name.replaceAll('_', ' ')}`).join(', ');
  return element('p', {}, element('strong', {}, `${title} `), text || 'none');
}

export const positionOf = ({ centre }: Spot): string =>
  centre.map((degrees) => degrees.toFixed(4)).join(', ');

export function describePlace(spot: Spot, { sheets, classes }: PageData): HTMLElement {
  const facts = [
    spot.cells > 1 && `The mean of ${spot.cells} cells, and the best site among them.`,
    spot.score !== undefined && `Site score ${spot.score.toFixed(2)}.`,
    spot.flow !== undefined && `About ${spot.flow.toFixed(1)} trips an hour.`,
    spot.change && `Changed: ${spot.change}.`,
  ];
  return element(
    'div',
    { className: 'card' },
    element('h2', {}, `${positionOf(spot)} `, element('small', {}, spot.id)),
    pictureOf(spot, sheets),
    element('p', {}, facts.filter(Boolean).join(' ')),
    listOf(
      'Counts',
      classes.map((name, i) => [name, spot.counts[i]] as const).filter(([, n]) => n > 0),
    ),
    listOf('Amenities', spot.amenities),
  );
}
