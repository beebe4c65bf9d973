import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import { type Browser, chromium, type Page } from 'playwright-core';
import { sum } from '../../core/collections.js';
import { Snapshot } from '../../core/store/snapshot.js';
import { publishedPieces, reportKey } from '../../report/report.js';
import { spotsOf } from '../../report/spots.js';
import { Esle } from '../support/cli.js';
import { newFile } from '../support/files.js';
import { makeTown, TOWN_CENTRE } from '../support/town.js';

const HOSTILE = '</script><img src=x onerror=alert(1)>';

function findChromium(test: Mocha.Context) {
  try {
    return process.env.CHROMIUM ?? execFileSync('which', ['chromium'], { encoding: 'utf8' }).trim();
  } catch (error) {
    if (process.env.CI) throw error;
    console.log('      skipped: chromium is not on the PATH (set CHROMIUM)');
    return test.skip();
  }
}

describe('the report', () => {
  const esle = new Esle();
  let browser: Browser | undefined;
  let page: Page;
  let snapshot: Snapshot;
  let url: string;
  const faults: string[] = [];

  before(async function () {
    const executablePath = findChromium(this);
    const { map, stations } = makeTown();
    const rows = stations.map(([lon, lat], i) => `${HOSTILE} ${i},${lat},${lon},${1 + (i % 7)}`);
    const osm = newFile('town.osm.pbf', map.toPbf());
    const run = [
      'run',
      '--osm',
      osm,
      '--epochs',
      '2',
      '--ports',
      newFile('ports.csv', ['name,lat,lon,flow_per_hour', ...rows].join('\n')),
    ];
    await esle.json(...run);
    map.node([TOWN_CENTRE.lon, TOWN_CENTRE.lat], { amenity: HOSTILE });
    writeFileSync(osm, map.toPbf());
    await esle.json(...run);

    snapshot = await Snapshot.open({ store: esle.store });
    url = pathToFileURL(`${esle.store}/${reportKey(snapshot.manifest)}`).href;
    browser = await chromium.launch({
      executablePath,
      args: ['--disable-background-networking', '--disable-component-update'],
    });
    page = await browser.newPage({ offline: true });
    page.on('pageerror', ({ message }) => faults.push(message));
    page.on('console', (entry) => entry.type() === 'error' && faults.push(entry.text()));
    page.on(
      'request',
      (request) => /^(file|data):/.test(request.url()) || faults.push(request.url()),
    );
  });
  beforeEach(() => page.goto(url));
  afterEach(() => assert.deepEqual(faults, []));
  after(() => browser?.close());

  const cells = () =>
    page.locator('#map canvas').evaluate((canvas: HTMLCanvasElement) => canvas.toDataURL());
  const frame = () => page.evaluate('new Promise(requestAnimationFrame)');

  it('draws every layer differently, over a basemap with its credit', async () => {
    assert.ok(
      await page
        .locator('#map img')
        .evaluateAll(
          (images: HTMLImageElement[]) =>
            images.length > 1 && images.every(({ naturalWidth }) => naturalWidth > 500),
        ),
    );
    assert.match(await page.locator('#map').innerText(), /© OpenStreetMap contributors/);
    const pictures = new Set();
    for (const layer of ['Site score', 'Expected flow', 'Embedding', 'Changes', 'Ports']) {
      await page.getByLabel(layer, { exact: true }).click();
      await frame();
      pictures.add(await cells());
    }
    assert.equal(pictures.size, 5);
  });

  it('says how good the model is, beside the baselines', async () => {
    const [{ value }] = await snapshot.query(
      "SELECT value FROM metrics WHERE metric = 'roc_auc' AND method = 'esle'",
    );
    assert.match(
      await page.locator('aside').innerText(),
      new RegExp(
        `above one without ${Math.round(100 * Number(value))}% of the time.*best baseline`,
      ),
    );
  });

  it('lists the sites that `esle sites` picks, with names as text, for download', async () => {
    const [best] = await esle.json('sites');
    await page.locator('#sites button').first().click();
    assert.match(
      await page.locator('#place').innerText(),
      new RegExp(`${best.cell_id}[^]*Counts \\d+ building`),
    );
    assert.ok((await page.locator('#sites').innerText()).includes(HOSTILE));
    const [download] = await Promise.all([
      page.waitForEvent('download'),
      page.getByText('sites.geojson').click(),
    ]);
    assert.equal(
      JSON.parse(readFileSync(await download.path(), 'utf8')).features[0].properties.cell_id,
      best.cell_id,
    );
  });

  it('finds like places, and subtracts one, from the keyboard', async () => {
    await page.locator('#map').press('Enter');
    const alike = await page.locator('#alike').innerText();
    assert.equal(alike.split('\n').length, 5);
    await page.getByLabel('The next click').selectOption('subtracts one');
    await page.locator('#sites button').first().press('Enter');
    assert.match(await page.locator('#place').innerText(), /Most like \(.*\) − \(.*\)/);
    assert.notEqual(await page.locator('#alike').innerText(), alike);
  });

  it('fits a phone', async () => {
    await page.setViewportSize({ width: 375, height: 700 });
    await page.locator('#sites button').first().click();
    const widths = await page
      .locator('html, aside')
      .evaluateAll((boxes) => boxes.map(({ scrollWidth }) => scrollWidth));
    assert.deepEqual(widths, [375, 375]);
  });

  it('is built again on request', async () => {
    const { file } = await esle.json('report', '--out', 'town.html');
    assert.equal(readFileSync(file, 'utf8'), readFileSync(new URL(url), 'utf8'));
  });

  it('pools the cells of a large region into districts, losing none', async () => {
    const spots = await spotsOf(snapshot, await publishedPieces(snapshot), [], 100);
    const [{ mapped }] = await snapshot.query(
      'SELECT count(*) AS mapped FROM cells WHERE NOT blank',
    );
    assert.ok(spots.length > 5 && spots.length <= 100);
    assert.equal(sum(spots.map(({ cells }) => cells)), mapped);
  });
});
