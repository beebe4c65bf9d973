/** The parts of the page beside the map. */
import type { RecommendedSite } from '../core/siting/adviser.js';
import type { Manifest } from '../core/store/manifest.js';
import { type Markup, markup, paragraph, section, table } from './html.js';

export function sitesSection(
  sites: readonly RecommendedSite[],
  downloads: Record<string, Uint8Array>,
): Markup {
  const items = sites.map((site, i) => {
    const { expected_flow: flow, flow_low: low, flow_high: high } = site;
    const facts = [
      `agreement ${site.agreement.toFixed(2)}`,
      flow !== null &&
        `${flow.toFixed(1)} trips an hour (${low?.toFixed(1)} to ${high?.toFixed(1)})`,
      site.metres_to_port !== null && `${site.metres_to_port} m from a port`,
    ];
    return markup`<li><button data-site="${i}">
      <strong>Score ${site.score.toFixed(2)}</strong> ${site.reasons.join(', ')}
      <small>${facts.filter(Boolean).join(' · ')}${site.similar_ports.length > 0 && ` · like ${site.similar_ports[0]}`}</small>
    </button></li>`;
  });
  const links = Object.entries(downloads).map(
    ([name, bytes]) =>
      markup`<a download="${name}" href="data:application/octet-stream;base64,${Buffer.from(bytes).toString('base64')}">${name}</a> `,
  );
  return section('Best new sites', markup`<p>Download ${links}</p><ol id="sites">${items}</ol>`);
}

export function runSection(manifest: Manifest): Markup {
  const { settings, source, model, cells, notes, stageSeconds } = manifest;
  // A report gets passed around, so it names files without their folders and hosts.
  const nameOf = (location: string): string =>
    location.split(/[?#]/)[0].split('/').findLast(Boolean) ?? '';
  const facts = [
    ['Map', `${nameOf(source.location)}, as of ${source.timestamp.slice(0, 10)}`],
    ['Ports', settings.ports && nameOf(settings.ports)],
    ['Earlier ports', settings.earlierPorts && nameOf(settings.earlierPorts)],
    ['Trips', settings.trips?.map(nameOf).join(', ')],
    ['Ports of', settings.portsOf?.join(', ')],
    ['Cells', cells.present.toLocaleString('en')],
    [
      'Model',
      model &&
        `${model.id}: ${model.recipe.profile} profile, ${model.windows} windows, ${model.epochs} epochs on ${model.device}`,
    ],
  ];
  return section(
    'This run',
    markup`<dl>${facts.map(([name, fact]) => fact && markup`<dt>${name}</dt><dd>${fact}</dd>`)}</dl>`,
    notes.map(paragraph),
    table(
      ['Stage', 'Seconds'],
      Object.entries(stageSeconds).map(([stage, seconds]) => [stage, seconds.toFixed(1)]),
    ),
  );
}
