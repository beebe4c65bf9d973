/** The activities, by task queue. */
import { chooseModel } from './choose-model.js';
import { crawl } from './crawl.js';
import { crawlingActivities } from './crawling/index.js';
import { nextPoiActivities } from './next-poi/index.js';
import { operationsActivities } from './operations/index.js';
import { sitingActivities } from './siting/index.js';
import { studiesActivities } from './studies/index.js';
import { durable, type Runners } from './runners.js';

export function createActivities(run: Runners) {
  const crawling = crawlingActivities(run);
  const operations = operationsActivities(run);
  const nextPoi = nextPoiActivities(run);
  const studies = studiesActivities(run);
  const siting = sitingActivities(run);
  return {
    crawl: {
      readInputs: run.onThread('inputs', (tasks) => tasks.readInputs),
      crawl: durable((input: Parameters<typeof crawl>[0], signal, report) =>
        crawl(input, run.threads.of('osm', signal), report, signal),
      ),
      ...crawling.crawl,
      ...operations.crawl,
      ...nextPoi.crawl,
      ...studies.crawl,
      ...siting.crawl,
    },
    cpu: {
      chooseModel: durable(chooseModel),
      plan: run.onThread('plan', (tasks) => tasks.plan),
      render: run.onThread('render', (tasks) => tasks.render),
      gather: run.onThread('render', (tasks) => tasks.gather),
      addContext: run.onThread('context', (tasks) => tasks.addContext),
      scoreLabels: run.onThread('evaluate', (tasks) => tasks.scoreLabels),
      publish: run.onThread('publish', (tasks) => tasks.publish),
      paintBasemap: run.onThread('report', (tasks) => tasks.paintBasemap),
      writeReport: run.onThread('report', (tasks) => tasks.writeReport),
      ...crawling.cpu,
      ...operations.cpu,
      ...nextPoi.cpu,
      ...studies.cpu,
      ...siting.cpu,
    },
    gpu: {
      train: run.inTrainer((tasks) => tasks.train),
      embed: run.inTrainer((tasks) => tasks.embed),
      ...nextPoi.gpu,
    },
  };
}

export type Activities = ReturnType<typeof createActivities>;
export type Queue = keyof Activities;
