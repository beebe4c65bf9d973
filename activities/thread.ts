/** What a pool thread can do. Modules load on first use, so a thread pays only for its own work. */
import { answer, type Call, type Outcome } from '../core/remote.js';

const modules = {
  osm: () => import('../datasets/osm/tasks.js'),
  inputs: () => import('./inputs.js'),
  plan: () => import('./plan.js'),
  render: () => import('./render.js'),
  context: () => import('./context.js'),
  evaluate: () => import('./evaluate.js'),
  report: () => import('./report.js'),
  publish: () => import('./publish.js'),
  crawling: () => import('./crawling/tasks.js'),
  operations: () => import('./operations/tasks.js'),
  nextPoi: () => import('./next-poi/tasks.js'),
  studies: () => import('./studies/tasks.js'),
  siting: () => import('./siting/tasks.js'),
};

export type ThreadModules = {
  [Name in keyof typeof modules]: Awaited<ReturnType<(typeof modules)[Name]>>;
};

export default async function serve({
  module,
  ...call
}: Call & { module: keyof ThreadModules }): Promise<Outcome> {
  return answer(await modules[module](), call);
}
