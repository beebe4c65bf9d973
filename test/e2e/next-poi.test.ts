import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import type { Metric } from '../../core/metrics.js';
import { Recommender } from '../../core/nextpoi/recommender.js';
import { readEvaluations } from '../../core/nextpoi/records.js';
import { columnOf, decodeTable } from '../../core/store/arrow.js';
import { openStore } from '../../core/store/store.js';
import { commuters, csvOf } from '../support/checkins.js';
import { Esle } from '../support/cli.js';
import { newFile } from '../support/files.js';

describe('esle next-poi', () => {
  const checkins = commuters({ users: 60 });
  const file = newFile('town.csv', csvOf(checkins));
  const esle = new Esle();
  const user = checkins.users[1];
  const own = (category: string) => {
    const visits = [...checkins.rows.poi]
      .filter((_, row) => checkins.rows.user[row] === 1)
      .map((poi) => checkins.pois[poi])
      .filter((poi) => checkins.categories[poi.categories[0]] === category);
    return visits.find((poi) => visits.filter((other) => other === poi).length > 8)!.id;
  };
  let published: { region: string; model: string };
  let recommender: Recommender;

  before(async () => {
    published = await esle.json('next-poi', 'train', '--checkins', file);
    recommender = await Recommender.open({ store: esle.store });
  });

  it('recommends the next stop of a daily round', async () => {
    const answer = await esle.json('next-poi', 'recommend', '--user', user, '--from', own('Home'));
    assert.equal(published.region, 'town');
    assert.equal(answer.categories[0].category, 'Office');
    assert.equal(answer.pois[0].poi_id, own('Office'));
    assert.ok(answer.pois[0].score > 0.4 && answer.pois[0].score < 1);
  });

  it('answers for the time of the visit', () => {
    const first = (at: string) => recommender.recommend({ user, at }).pois[0].poi_id;
    assert.equal(first('2030-06-06T09:30'), own('Home'));
    assert.equal(first('2030-06-06T18:30'), own('Bar'));
  });

  it('answers for users and POIs that it has never seen', () => {
    const stranger = recommender.recommend({ user: 'nobody' });
    assert.deepEqual([stranger.from, stranger.pois.length], [null, 10]);
    assert.match(stranger.notes[0], /nobody is unknown/);
    const placed = recommender.recommend({ user: 'nobody', from: own('Home') });
    assert.equal(placed.from, own('Home'));
    assert.ok(placed.pois.every(({ score }) => score > 0));
    const lost = recommender.recommend({ user, from: 'nowhere' });
    assert.deepEqual(lost.pois, recommender.recommend({ user }).pois);
    assert.match(lost.notes[0], /nowhere is unknown/);
  });

  it("writes every user's new POIs as Arrow", async () => {
    await esle.json('next-poi', 'recommend', '--all', 'all.arrow', '--new-only', '--count', '3');
    const table = decodeTable(readFileSync(`${esle.directory}/all.arrow`));
    const [users, pois] = ['user_id', 'poi_id'].map((name) => columnOf<string>(table, name));
    const seen = [...checkins.rows.user].map(
      (visitor, row) => checkins.users[visitor] + checkins.pois[checkins.rows.poi[row]].id,
    );
    assert.deepEqual([table.numRows, [...new Set(users)]], [180, checkins.users]);
    assert.ok(users.every((id, row) => !seen.includes(id + pois[row])));
  });

  it('prints rows of metrics, in which the ranker leads, and keeps them', async () => {
    const rows: Metric[] = await esle.json(
      ...['next-poi', 'evaluate', '--checkins', file, '--protocol', 'paper'],
      ...['--methods', 'ranker,frequent,lbpr-net', '--list-lengths', '2', '--tune'],
    );
    const accuracy = (task: string, method: string) =>
      rows.find((row) => row.task === task && row.method === method && row.metric === 'acc@1')!
        .value;
    assert.deepEqual(Object.keys(rows[0]), ['task', 'protocol', 'method', 'metric', 'value', 'sd']);
    assert.ok(accuracy('poi', 'ranker') > 0.75 && accuracy('poi', 'frequent') < 0.4);
    assert.ok(accuracy('category', 'lbpr-net-k2') > 0.7);
    // Excursions are random, so to foresee them would be a leak.
    assert.ok(accuracy('new-poi', 'ranker') < 0.15);
    const [kept] = await readEvaluations(await openStore(esle.store), 'town');
    assert.equal(kept.metrics.length, rows.length);
  });

  it('keeps the published model when a later file is bad', async () => {
    const bad = newFile('town.csv', csvOf(checkins).replace(/2024-\S+?Z/, 'soon'));
    await esle.fails(2, /row 1, .*soon.* is not a date/, 'next-poi', 'train', '--checkins', bad);
    assert.equal((await Recommender.open({ store: esle.store })).model.id, published.model);
  });

  it('describes check-ins and draws their transitions', async () => {
    const summary = await esle.json(
      'next-poi',
      'describe',
      '--checkins',
      file,
      '--picture',
      'a.svg',
    );
    const pair = summary.transitions.find(
      ({ from, to }: Record<string, string>) => from === 'Home' && to === 'Office',
    );
    assert.ok(summary.checkins === 60 * 18 * 4 && pair.share > 0.75);
    assert.match(readFileSync(`${esle.directory}/a.svg`, 'utf8'), /^<svg.*Café/s);
  });

  it('can be scheduled', async () => {
    await esle.json('next-poi', 'schedule', 'train', '--checkins', file, '--cron', '0 3 * * *');
    const [{ region, job, settings }] = await esle.json('schedule', 'list');
    assert.deepEqual([region, job, settings.checkins], ['town', 'trainNextPoi', file]);
  });

  it('names what is wrong with a command', async () => {
    await esle.fails(2, /--methods: expected some of/, 'next-poi', 'evaluate', '--methods', 'lstm');
    await new Esle().fails(2, /has no next-POI model/, 'next-poi', 'recommend', '--user', user);
  });
});
