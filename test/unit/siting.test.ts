import assert from 'node:assert/strict';
import { gridDisk, latLngToCell } from 'h3-js';
import { range } from '../../core/collections.js';
import { MEASURES } from '../../core/map/measures.js';
import { mean, type Metric } from '../../core/metrics.js';
import { normal, seeded, shuffled } from '../../core/random.js';
import { fitForest, forestOutput } from '../../core/siting/boosting.js';
import { learnFlow } from '../../core/siting/flow.js';
import { foldOf } from '../../core/siting/folds.js';
import { sigmoid } from '../../core/siting/linear.js';
import { Network, NO_NETWORK } from '../../core/siting/network.js';
import { portsOpenBefore } from '../../core/siting/ports.js';
import {
  growthProtocol,
  paperProtocol,
  spatialProtocol,
  transferProtocol,
} from '../../core/siting/protocols.js';
import { reasonsFor } from '../../core/siting/reasons.js';
import { assess, learnSiteModel } from '../../core/siting/site-model.js';
import { latticeCentreOf, type Site } from '../../core/siting/sites.js';

const SHOPS = MEASURES.findIndex(({ kind }) => kind === 'shop');

/** Cells whose appeal shows in the embedding and in the count of shops, in the city's own units. */
function makeCity(lon: number, unit = 1) {
  const random = seeded('city', lon);
  const noise = (length: number) => Float32Array.from(range(length), () => normal(random));
  const sites = gridDisk(latLngToCell(45, lon, 9), 20).map((id): Site & { appeal: number } => {
    const [embedding, measures, appeal] = [noise(6), noise(SHOPS + 1), normal(random)];
    embedding[0] = measures[SHOPS] = unit * (appeal + 5);
    return {
      id,
      ...latticeCentreOf(id),
      isBlank: false,
      isInWater: false,
      embedding,
      measures,
      contrast: noise(2),
      labels: noise(3),
      appeal,
    };
  });
  const ports = sites
    .filter(({ appeal }) => random() < sigmoid(3 * appeal - 2.5))
    .map((site) => ({ ...site, flowPerHour: Math.exp(site.appeal + 0.2 * normal(random)) }));
  return { sites, ports, network: new Network(ports) };
}

const valueOf = (metrics: Metric[], method: string, metric?: string) =>
  metrics.find((row) => row.method === method && (metric ?? row.metric) === row.metric)!.value;

describe('siting', () => {
  const { sites, ports, network } = makeCity(10);

  it('finds the signal, where the uninformed baselines do not', () => {
    const metrics = spatialProtocol(sites, network);
    for (const method of ['esle', 'embedding', 'counts'])
      assert.ok(valueOf(metrics, method) > 0.85);
    for (const method of ['labels', 'distance']) assert.ok(valueOf(metrics, method) < 0.6);
    assert.ok(metrics.every(({ sd }) => sd! > 0 && sd! < 0.05));
  });

  it('scores at chance when the ports are shuffled', () => {
    const anywhere = shuffled(sites, seeded('shuffle')).slice(0, 500);
    const [earlier, later] = [anywhere.slice(0, 250), anywhere].map((some) => new Network(some));
    for (const { method, value } of spatialProtocol(sites, later))
      assert.ok(Math.abs(value - 0.5) < 0.06, `${method}: ${value}`);
    const chance = 250 / (sites.length - 250);
    for (const { method, value } of growthProtocol(sites, earlier, later))
      assert.ok(Math.abs(value - chance) < 0.05, `${method}: ${value}`);
  });

  it('foresees the ports that open later', () => {
    const metrics = growthProtocol(sites, new Network(ports.filter((_, i) => i % 2)), network);
    assert.ok(valueOf(metrics, 'esle') > 2 * valueOf(metrics, 'distance'));
  });

  it('carries over from a city that is mapped in other units', () => {
    assert.ok(valueOf(transferProtocol(sites, network, [makeCity(20, 30)]), 'esle') > 0.7);
  });

  it('leaves out a protocol that the data cannot support', () => {
    assert.deepEqual(paperProtocol(sites, network), []);
    assert.deepEqual(spatialProtocol(sites, new Network(ports.slice(0, 3))), []);
  });

  it('scores a cell with models that never saw it', () => {
    const model = learnSiteModel(sites, network, [])!;
    const cell = sites.find((site) => !network.holds(site))!;
    const altered = sites.map((site) =>
      site === cell ? { ...site, embedding: site.embedding.map(() => 50) } : site,
    );
    const other = learnSiteModel(altered, network, [])!;
    const own = foldOf(model.own!.folds, cell);
    assert.deepEqual(other.own!.byFold[own], model.own!.byFold[own]);
    assert.notDeepEqual(other.own!.byFold[(own + 1) % 5], model.own!.byFold[(own + 1) % 5]);

    const best = network.describe(sites.toSorted((a, b) => b.appeal - a.appeal)[0]);
    assert.ok(
      assess(model, NO_NETWORK, best).score > 0.5 &&
        assess(model, new Network([best]), best).score < 0.2,
    );
    assert.equal(reasonsFor(model, best)[0], 'more shop');
  });

  it('predicts flow, with an interval that covers about four ports in five', () => {
    const { metrics } = learnFlow(sites, ports)!;
    assert.ok(valueOf(metrics, 'esle', 'spearman') > 0.85);
    assert.ok(Math.abs(valueOf(metrics, 'esle', 'interval_coverage') - 0.8) < 0.05);
    assert.equal(valueOf(learnFlow(sites, ports, 1000)!.metrics, 'esle', 'accuracy'), 1);
    assert.equal(learnFlow(sites, ports.slice(0, 10)), undefined);
  });

  it('splits ports at the median opening day, unless all are from the same weeks', () => {
    const opened = (...days: (string | undefined)[]) =>
      days.map((day) => ({ ...ports[0], opened: day }));
    const split = portsOpenBefore(opened(undefined, '2019-01-01', '2020-01-01', '2021-01-01'));
    assert.deepEqual([split?.day, split?.ports.length], ['2020-01-01', 2]);
    assert.equal(portsOpenBefore(opened('2020-12-01', '2020-12-02', '2020-12-20')), undefined);
  });
});

describe('boosted trees', () => {
  it('learn an interaction that no line can', () => {
    const random = seeded('trees');
    const rows = range(1500).map(() => Float32Array.of(normal(random), normal(random), random()));
    const targets = rows.map(([a, b]) => +(a > 0 === b > 0));
    const settings = {
      loss: 'logistic',
      trees: 60,
      depth: 3,
      rate: 0.3,
      rowShare: 0.8,
      columnShare: 1,
      penalty: 1,
    } as const;
    const forest = fitForest(rows.slice(500), targets.slice(500), settings);
    assert.ok(
      mean(range(500).map((i) => +(+(forestOutput(forest, rows[i]) > 0) === targets[i]))) > 0.93,
    );
  });
});
