/** The report's script: it ties the map, the layer switch and the panels together. */
import type { PageData, Spot } from '../data.js';
import { byId, element } from './dom.js';
import { type Layer, layersOf, likenessLayer } from './layers.js';
import { Likeness, type Query } from './likeness.js';
import { CellMap } from './map.js';
import { describePlace, positionOf } from './place.js';

const MOST_ALIKE = 5;
const HINT = 'Click the map to see a place, and the places like it.';
const MODES = { 'starts anew': undefined, 'adds a place': 1, 'subtracts one': -1 } as const;

const data = JSON.parse(byId('data').textContent) as PageData;
const layers = layersOf(data.spots);
const likeness = new Likeness(data.spots);
const map = new CellMap(data, byId('map'), select);
const legend = element('div', { className: 'legend' });
const mode = element('select', {}, ...Object.keys(MODES).map((name) => new Option(name)));
const query: Query = new Map();

const button = (label: string, onclick: () => void): HTMLElement =>
  element('button', { onclick }, label);

function show(layer: Layer): void {
  const { from, to, colours } = layer.legend;
  const swatches = colours.map((background) => {
    const swatch = element('i');
    swatch.style.background = background;
    return swatch;
  });
  legend.replaceChildren(from, ...swatches, to);
  for (const input of document.querySelectorAll<HTMLInputElement>('[name=layer]'))
    input.checked = input.value === layer.name;
  map.paint(layer, query);
}

function clear(): void {
  query.clear();
  mode.selectedIndex = 0;
  byId('place').replaceChildren(element('p', {}, HINT));
  show(layers[0]);
}

function select(spot: Spot): void {
  const sign = MODES[mode.value as keyof typeof MODES];
  if (!sign) query.clear();
  query.set(spot, sign ?? 1);
  const scores = likeness.to(query);
  show(likenessLayer(scores));

  const formula = [...query].map(
    ([place, own], i) => (own < 0 ? '− ' : i > 0 ? '+ ' : '') + `(${positionOf(place)})`,
  );
  const alike = [...scores]
    .filter(([other]) => !query.has(other))
    .sort(([, a], [, b]) => b - a)
    .slice(0, MOST_ALIKE);
  byId('place').replaceChildren(
    describePlace(spot, data),
    element('h3', {}, `Most like ${formula.join(' ')}`),
    element(
      'ol',
      { id: 'alike' },
      ...alike.map(([other, cosine]) =>
        element(
          'li',
          {},
          button(`${positionOf(other)} · ${cosine.toFixed(2)}`, () => map.visit(other.centre)),
        ),
      ),
    ),
    element('p', {}, element('label', {}, 'The next click ', mode), ' ', button('Clear', clear)),
  );
  document.querySelector('aside')?.scrollTo(0, 0);
}

const toggle = (label: string, properties: Partial<HTMLInputElement>): HTMLElement =>
  element('label', {}, element('input', properties), label);

byId('layers').append(
  ...layers.map((layer) =>
    toggle(layer.name, {
      type: 'radio',
      name: 'layer',
      value: layer.name,
      onchange: () => show(layer),
    }),
  ),
  data.ports.length > 0
    ? toggle('Ports', {
        type: 'checkbox',
        checked: true,
        onchange: ({ target }) => map.showPorts((target as HTMLInputElement).checked),
      })
    : '',
  legend,
);
for (const item of document.querySelectorAll<HTMLElement>('[data-site]')) {
  const site = data.sites[Number(item.dataset.site)];
  item.onclick = (): void => {
    map.visit(site);
    select(map.nearest(site));
  };
}
clear();
