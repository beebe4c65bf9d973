/** Models over a site's feature sets, and ensembles that average them. */
import { sum } from '../collections.js';
import { mean } from '../metrics.js';
import { type Boosting, fitForest, type Forest, forestOutput } from './boosting.js';
import {
  type Features,
  fitLinear,
  type LinearModel,
  linearOutput,
  type Regression,
} from './linear.js';
import type { Site } from './sites.js';

/** A site, and how it lies among the ports. */
export type Example = Site & { network: Features };

type FeatureSet = 'embedding' | 'measures' | 'contrast' | 'labels' | 'network';

export type Member = { inputs: FeatureSet[] } & ({ linear: Regression } | { boosting: Boosting });

/** Plain data, so that a snapshot can keep it. */
export type Fitted = { inputs: FeatureSet[] } & ({ linear: LinearModel } | { forest: Forest });

/** Ensembles by the name that they have in `metrics`. They may share members. */
export type Methods = Record<string, readonly Member[]>;

function featuresOf(example: Example, inputs: readonly FeatureSet[]): Features {
  if (inputs.length === 1) return example[inputs[0]];
  const features = new Float32Array(sum(inputs.map((name) => example[name].length)));
  let offset = 0;
  for (const name of inputs) {
    features.set(example[name], offset);
    offset += example[name].length;
  }
  return features;
}

export function fit(
  member: Member,
  examples: readonly Example[],
  targets: readonly number[],
): Fitted {
  const { inputs } = member;
  const rows = examples.map((example) => featuresOf(example, inputs));
  return 'linear' in member
    ? { inputs, linear: fitLinear(rows, targets, member.linear) }
    : { inputs, forest: fitForest(rows, targets, member.boosting) };
}

/** The predicted value or, under the logistic loss, its logit. */
export function outputOf(model: Fitted, example: Example): number {
  const features = featuresOf(example, model.inputs);
  return 'linear' in model
    ? linearOutput(model.linear, features)
    : forestOutput(model.forest, features);
}

export function meanOutput(models: readonly Fitted[], example: Example): number {
  return mean(models.map((model) => outputOf(model, example)));
}

/** Fits each distinct member once, and gives every method its models. */
export function fitMethods(
  methods: Methods,
  examples: readonly Example[],
  targetOf: (example: Example) => number,
): Record<string, Fitted[]> {
  const targets = examples.map(targetOf);
  const members = [...new Set(Object.values(methods).flat())];
  const fitted = members.map((member) => fit(member, examples, targets));
  return Object.fromEntries(
    Object.entries(methods).map(([name, own]) => [
      name,
      own.map((member) => fitted[members.indexOf(member)]),
    ]),
  );
}
