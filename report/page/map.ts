import * as L from 'leaflet';
import type { PageData, Spot } from '../data.js';
import { element } from './dom.js';
import type { Layer } from './layers.js';
import type { Query } from './likeness.js';

const CREDIT = '© <a href="https://www.openstreetmap.org/copyright">OpenStreetMap</a> contributors';
const STREET_ZOOM = 15;

export class CellMap {
  private readonly map: L.Map;
  private readonly polygons: Map<Spot, L.Polygon>;
  private readonly ports: L.LayerGroup;

  constructor(
    private readonly data: PageData,
    container: HTMLElement,
    onSelect: (spot: Spot) => void,
  ) {
    const map = (this.map = L.map(container, { preferCanvas: true, zoomSnap: 0.25, maxZoom: 17 }));
    map.attributionControl.setPrefix(false).addAttribution(CREDIT);
    L.control.scale({ imperial: false }).addTo(map);
    const network = [...data.sites, ...data.ports.map(({ centre }) => centre)];
    map.fitBounds(network.length > 1 ? L.latLngBounds(network).pad(0.1) : data.bounds);

    for (const { image, bounds } of data.sheets)
      L.imageOverlay(image, bounds, { pane: 'tilePane' }).addTo(map);
    this.polygons = new Map(
      data.spots.map((spot) => [
        spot,
        L.polygon(spot.outline, { interactive: false, stroke: false }).addTo(map),
      ]),
    );
    this.ports = L.layerGroup(
      data.ports.map(({ name, centre, flow }) =>
        L.circleMarker(centre, {
          radius: 2.5,
          weight: 1,
          color: '#fff',
          fillColor: '#111',
          fillOpacity: 1,
        }).bindTooltip(
          element(
            'span',
            {},
            flow === undefined ? name : `${name}: ${flow.toFixed(1)} trips an hour`,
          ),
        ),
      ),
    ).addTo(map);
    data.sites.forEach((centre, i) => {
      const icon = L.divIcon({ className: 'rank', html: String(i + 1), iconSize: [22, 22] });
      L.marker(centre, {
        icon,
        keyboard: false,
        interactive: false,
        zIndexOffset: -i * 1000,
      }).addTo(map);
    });

    map.on('click', ({ latlng }) => onSelect(this.nearest(latlng)));
    map.on('keydown', ({ originalEvent: { key, target } }) => {
      if (key === 'Enter' && target === container) onSelect(this.nearest(map.getCenter()));
    });
  }

  nearest(position: L.LatLngExpression): Spot {
    const distances = this.data.spots.map(({ centre }) => this.map.distance(position, centre));
    return this.data.spots[distances.indexOf(Math.min(...distances))];
  }

  paint({ colourOf }: Layer, chosen: Query): void {
    for (const [spot, polygon] of this.polygons) {
      const fillColor = colourOf(spot);
      const sign = chosen.get(spot);
      polygon.setStyle({
        fillColor,
        fillOpacity: fillColor ? 0.6 : 0,
        stroke: Boolean(sign),
        color: '#d55e00',
        dashArray: sign === -1 ? '2 5' : undefined,
      });
    }
  }

  showPorts(isShown: boolean): void {
    if (isShown) this.ports.addTo(this.map);
    else this.ports.remove();
  }

  visit(position: L.LatLngExpression): void {
    this.map.setView(position, Math.max(STREET_ZOOM, this.map.getZoom()));
  }
}
