import { withRole } from '../../core/map/pieces.js';
import type { Box } from '../../core/map/box.js';
import { fitLinear, linearOutput, sigmoid } from '../../core/siting/linear.js';
import { portsOf } from '../../core/siting/ports.js';
import { latticeCellOf, loadExamples, sitesIn } from '../../core/siting/sites.js';
import { doubles, getTable, integers, type Part, putTable, texts } from '../../core/store/arrow.js';
import { getJsonObject } from '../../core/store/objects.js';
import { once } from '../../core/store/steps.js';
import { openStore } from '../../core/store/store.js';
import type { Pieces } from '../types.js';

export async function scoreSites(input: {
  store: string;
  pieces: Pieces;
  ports: Part;
  reach: Box;
}): Promise<Part> {
  const store = await openStore(input.store);
  return once(store, 'siting', [input.pieces, input.ports], async () => {
    const ports = portsOf(await getTable(store, input.ports));
    const pieces = await getJsonObject(store, input.pieces);
    const taken = new Set(ports.map(latticeCellOf));
    const examples = await loadExamples(store, { pieces, ports, reach: input.reach });
    const model = fitLinear(
      examples.map(({ embedding }) => embedding),
      examples.map(({ id }) => +taken.has(id)),
      { loss: 'logistic', penalty: 100 },
    );
    const sites = (
      await Promise.all(withRole(pieces, 'published').map((piece) => sitesIn(store, piece)))
    )
      .flat()
      .filter((site) => !site.isBlank && !site.isInWater && !taken.has(latticeCellOf(site)))
      .map((site) => ({ ...site, score: sigmoid(linearOutput(model, site.embedding)) }))
      .sort((a, b) => b.score - a.score);
    return putTable(store, 'sites', {
      rank: integers(sites.map((_, i) => i + 1)),
      cell_id: texts(sites.map(({ id }) => id)),
      lat: doubles(sites.map(({ lat }) => lat)),
      lon: doubles(sites.map(({ lon }) => lon)),
      score: doubles(sites.map(({ score }) => score)),
    });
  });
}
