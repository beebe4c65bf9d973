import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { groupBy } from '../../core/collections.js';
import { formatBox } from '../../core/map/box.js';
import { seeded, shuffled } from '../../core/random.js';
import { Esle } from '../support/cli.js';
import { newFile } from '../support/files.js';
import { FAULTS, OverpassServer } from '../support/overpass.js';
import { BBOX, makeProvince, shardsOf } from '../support/province.js';

describe('a crawl where everything goes wrong', () => {
  it('ends with the shards of an extract, and refetches only what was in flight', async function () {
    this.timeout(300_000);
    const map = makeProvince();
    const server = new OverpassServer(map);
    using overpass = await server.start();
    const esle = new Esle();
    const flags = ['--bbox', BBOX, '--until', 'crawl'];
    const start = () =>
      esle.start('run', '--overpass', overpass.url, '--request-timeout', '1', ...flags);

    let run = start();
    const killWorker = () => void run.child.kill('SIGKILL');
    const killTemporal = () => void execFileSync('pkill', ['-9', '-f', `${esle.store}/.temporal`]);
    const faults = Object.values(FAULTS).map((fault) => () => fault);
    const calm = faults.slice(4).map(() => () => undefined);
    const script = shuffled([...faults, ...calm, killWorker, killTemporal], seeded('faults'));
    server.intercept = () => script.shift()?.();

    // Two kills, a refusal and a rejected block each end the command. The user repeats it.
    const endings: string[] = [];
    for (let result; (result = await run.ended).code !== 0; run = start()) {
      endings.push(result.stderr);
      assert.ok(endings.length <= 4, endings.join('\n'));
    }
    assert.equal(script.length, 0);
    assert.match(endings.join(), /refuses us \(HTTP 406/);
    assert.ok(server.statusReads > 0);

    const clean = new Esle();
    await clean.json('run', '--osm', newFile('province.osm.pbf', map.toPbf()), ...flags);
    assert.deepEqual(await shardsOf(esle), await shardsOf(clean));

    const answered = server.log.filter(({ sent }) => sent !== undefined);
    const blocks = groupBy(answered, ({ box }) => formatBox(box)).size;
    assert.equal(blocks, 9 + 2 * 3, 'two blocks were split, and stayed so');
    assert.ok(answered.length - blocks <= 2, `${answered.length} replies for ${blocks} blocks`);
  });
});
