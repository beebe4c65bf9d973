/** Sections V-B3 and V-B4: the sites that four models agree on, and their amenities. */
import { range, sum } from '../collections.js';
import { InputError } from '../errors.js';
import { painterOf } from '../map/painter.js';
import { sheetAsSvg, type Panel } from '../map/sheet.js';
import { mean } from '../metrics.js';
import { divergence, entropy } from '../semantics/statistics.js';
import { cosine } from '../vectors.js';
import { linearOutput } from '../siting/linear.js';
import { classify } from './classify.js';
import { ANY_PORT } from './port-studies.js';
import { type Evidence, rowOfFindings, type Study } from './study.js';
import { featuresOf, type Input, loadSubjects, type Subject, type Subjects } from './subjects.js';

const LIST_LENGTHS = [100, 200, 400, 600, 800, 1200, 1600, 2000];
const INPUTS: Input[][] = [['vector'], ['vector', 'metadata', 'labels']];
const SHOWN_SITES = 20;
const SHOWN_AMENITIES = 25;

interface Agreement extends Subjects {
  /** For each length of list, the candidates on all four lists, the best first. */
  agreed: { length: number; sites: Subject[] }[];
  /** Those of the shortest lists that agree on any. */
  recommended: Subject[];
}

async function agree({ store, settings, outcomes }: Evidence): Promise<Agreement> {
  const cohorts = await Promise.all(outcomes.map(({ pieces }) => loadSubjects(store, pieces)));
  const { cells } = cohorts[0];
  const worstRanks = cells.map(() => 0);
  for (const cohort of cohorts) {
    for (const inputs of INPUTS) {
      const candidates = featuresOf(cohort.cells, inputs);
      const { models } = classify(featuresOf(cohort.ports, inputs), candidates, settings);
      const logits = candidates.map((row) => sum(models.map((model) => linearOutput(model, row))));
      const order = range(cells.length).sort((a, b) => logits[b] - logits[a]);
      order.forEach((row, rank) => (worstRanks[row] = Math.max(worstRanks[row], rank)));
    }
  }

  const best = range(cells.length).sort((a, b) => worstRanks[a] - worstRanks[b]);
  const agreed = LIST_LENGTHS.filter((length) => length < cells.length).map((length) => ({
    length,
    sites: best.filter((row) => worstRanks[row] < length).map((row) => cells[row]),
  }));
  const recommended = agreed.find(({ sites }) => sites.length > 0)?.sites;
  if (recommended) return { ...cohorts[0], agreed, recommended };
  throw new InputError(
    `${cells.length} candidates are too few for lists of ${LIST_LENGTHS[0]} to agree. Widen the region, raise --sample, or lower --distance.`,
  );
}

const FOUR_MODELS: Pick<Study, 'cohort' | 'ports' | 'trials'> = {
  cohort: 'sites',
  ports: ANY_PORT,
  trials: (base) =>
    [512, 128].map((dimensions) => ({ name: `${dimensions}-d`, recipe: { ...base, dimensions } })),
};

export const consensus: Study = {
  ...FOUR_MODELS,
  title: 'Table VI and Figure 5: the candidates on all four top lists',
  conclude: async (evidence) => {
    const { agreed, recommended } = await agree(evidence);
    const shown = recommended.slice(0, SHOWN_SITES);
    const panels: Panel[] = [];
    for (const site of shown) {
      const painter = await painterOf(evidence.store, site.piece);
      panels.push({ picture: painter.draw(site), caption: site.id });
    }
    return {
      findings: [
        ...agreed.flatMap(({ length, sites }) =>
          rowOfFindings('lists', `top ${length}`, {
            agreed: sites.length,
            share: sites.length / length,
          }),
        ),
        ...shown.flatMap(({ id, lat, lon }) => rowOfFindings('sites', id, { lat, lon })),
      ],
      plots: { sites: sheetAsSvg([panels]) },
    };
  },
};

export const poiProfile: Study = {
  ...FOUR_MODELS,
  title: 'Table VII: amenities around the ports, and around the recommended sites',
  conclude: async (evidence) => {
    const { ports, cells, recommended, amenities } = await agree(evidence);
    const [existing, proposed, candidates] = [ports, recommended, cells].map((subjects) =>
      amenities.map((_, i) => mean(subjects.map(({ pois }) => pois[i]))),
    );
    if (sum(existing) === 0 || sum(proposed) === 0)
      throw new InputError(
        'The map has no amenity around the ports, or around the recommended sites.',
      );

    // An amenity that one side lacks would make a divergence infinite, so each gains half a count.
    const present = range(amenities.length).filter((i) => existing[i] + proposed[i] > 0);
    const p = present.map((i) => existing[i] * ports.length + 0.5);
    const q = present.map((i) => proposed[i] * recommended.length + 0.5);
    const summary = {
      cosine: cosine(existing, proposed),
      'entropy of ports': entropy(existing),
      'entropy of recommended': entropy(proposed),
      'entropy of candidates': entropy(candidates),
      'KL(ports, recommended)': divergence(p, q),
      'KL(recommended, ports)': divergence(q, p),
    };
    const commonest = present
      .toSorted((a, b) => existing[b] - existing[a])
      .slice(0, SHOWN_AMENITIES);
    return {
      findings: [
        ...Object.entries(summary).flatMap(([name, value]) =>
          rowOfFindings('profile', name, { value }),
        ),
        ...commonest.flatMap((i) =>
          rowOfFindings('amenities', amenities[i], {
            ports: existing[i],
            recommended: proposed[i],
          }),
        ),
      ],
      notes: [
        `Mean counts over ${ports.length} ports and ${recommended.length} recommended sites; entropies and divergences in bits.`,
      ],
    };
  },
};
