import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { Esle } from '../support/cli.js';
import { SeaweedFs } from '../support/seaweedfs.js';
import { makeTown } from '../support/town.js';

describe('esle run with remote files', () => {
  const { map, stations } = makeTown();

  it('reads its map from S3 and publishes there', async () => {
    const server = await new SeaweedFs().start();
    try {
      await server.client.putObject({ Bucket: 'maps', Key: 'in/town.osm.pbf', Body: map.toPbf() });
      const esle = new Esle({ ...server.env, ESLE_STORE: 's3://maps/store' });
      const { cells, snapshot } = await esle.json(
        'run',
        '--osm',
        's3://maps/in/town.osm.pbf',
        '--epochs',
        '1',
      );
      assert.deepEqual(await esle.query('SELECT count(*) AS cells FROM embeddings'), [{ cells }]);
      await server.client.headObject({
        Bucket: 'maps',
        Key: `store/regions/town/snapshots/${snapshot}/manifest.json`,
      });
      assert.ok(!existsSync(`${esle.directory}/esle-store`));
    } finally {
      await server.stop();
    }
  });

  it('follows a redirect, outlasts a 503, and keeps a secret out of the manifest', async () => {
    let refusals = 1;
    const server = createServer((request, response) => {
      if (request.url === '/latest.pbf?key=hunter2')
        response.writeHead(302, { location: '/dated.pbf' }).end();
      else if (request.url === '/dated.pbf')
        response.writeHead(refusals-- > 0 ? 503 : 200).end(map.toPbf());
      else if (request.url === '/ports.csv') response.end(['lon,lat', ...stations].join('\n'));
      else response.writeHead(404).end();
    }).listen(0, '127.0.0.1');
    await once(server, 'listening');
    const origin = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
    try {
      const esle = new Esle({ ESLE_SECRET_KEY: 'hunter2' });
      const osm = `${origin}/latest.pbf?key=\${ESLE_SECRET_KEY}`;
      const { code, stderr } = await esle.start(
        'run',
        '--osm',
        osm,
        '--ports',
        `${origin}/ports.csv`,
        '--until',
        'crawl',
      ).ended;
      assert.equal(code, 0, stderr);
      assert.equal((await esle.query('FROM ports')).length, stations.length);
      assert.doesNotMatch(stderr, /hunter2/);
      assert.equal(spawnSync('grep', ['-r', 'hunter2', esle.store]).status, 1);
      await esle.fails(
        2,
        /gone.pbf: the server answered 404/,
        'run',
        '--osm',
        `${origin}/gone.pbf`,
      );
    } finally {
      server.close();
    }
  });
});
