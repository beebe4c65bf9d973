import assert from 'node:assert/strict';
import { readFileSync, truncateSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import { range } from '../../core/collections.js';
import { Esle } from '../support/cli.js';
import { newFile } from '../support/files.js';
import { frame, OsmMap } from '../support/osm.js';
import { makeTown } from '../support/town.js';
import { zip } from '../support/zip.js';

const CAP_MB = 1024;

/** A small gzip file that unpacks to the header and then about so many megabytes of the text. */
function bomb(header: string, text: string, megabytes: number) {
  const member = gzipSync(text.repeat(2 ** 20 / text.length));
  return newFile(
    'bomb.csv.gz',
    Buffer.concat([gzipSync(header), ...range(megabytes).map(() => member)]),
  );
}

/** A file that starts with the text, and takes no room on the disk. */
function hollow(name: string, text: string, megabytes: number) {
  const file = newFile(name, text);
  truncateSync(file, megabytes * 2 ** 20);
  return file;
}

describe(`input past a limit, with the command killed at ${CAP_MB} MB`, () => {
  const town = makeTown().map;
  const osm = ['run', '--osm', newFile('town.osm.pbf', town.toPbf())];
  const within = (box: OsmMap['box']) => [
    'run',
    '--osm',
    newFile('wide.osm.pbf', new OsmMap(box).toPbf()),
  ];
  const trips = (archive: Buffer) => [...osm, '--trips', newFile('trips.zip', archive)];
  const files = (count: number) => Object.fromEntries(range(count).map((i) => [`${i}.csv`, '']));

  const cases: [string, () => string[], RegExp][] = [
    [
      '400 million points',
      () => [...osm, '--points', bomb('id,lat,lon\n', 'a,45,10\n', 3000)],
      /more than 2,000,000 rows/,
    ],
    [
      'a line of 3 GB',
      () => [...osm, '--ports', bomb('lat,lon\n', 'x', 3000)],
      /bomb.csv.gz: .*line/i,
    ],
    [
      '100 million check-ins',
      () => [
        'next-poi',
        'train',
        '--checkins',
        bomb('user,poi,lat,lon,time\n', 'a,b,45.0,10.0,2024-05-17T18:30Z\n', 3000),
      ],
      /more than 5,000,000 check-ins/,
    ],
    [
      '3 GB of check-ins with no header',
      () => [
        'next-poi',
        'train',
        '--checkins',
        bomb('', `${'1\t'.repeat(7)}Tue Apr 03 18:00:09 +0000 2012\n`, 3000),
      ],
      /without a header it may have 500 MiB/,
    ],
    [
      'an outline of 3 GB',
      () => [...osm, '--area', hollow('area.poly', 'town', 3000)],
      /at most 256 MiB/,
    ],
    [
      'a GBFS file of 3 GB',
      () => [...osm, '--ports', hollow('feed.json', '{"data":', 3000)],
      /at most 128 MiB/,
    ],
    [
      'a million brackets',
      () => ['run', '--osm', newFile('deep.geojson', `{"a":${'['.repeat(1e6)}`)],
      /deeper than 64/,
    ],
    [
      'a feature of 300 MB',
      () => ['run', '--osm', newFile('long.geojson', `{"type":"Feature",${' '.repeat(300e6)}`)],
      /feature 1 has more than 256 MiB/,
    ],
    [
      'a block that unpacks to 200 MB',
      () => {
        const block = frame(
          'OSMData',
          (pbf) => pbf.writeBytesField(2, new Uint8Array(200e6)),
          true,
        );
        return ['run', '--osm', newFile('block.osm.pbf', Buffer.concat([town.toPbf(), block]))];
      },
      /damaged at byte/,
    ],
    ['a zip of 400 GB', () => trips(zip(files(100), 4e9)), /more than 64 GiB/],
    ['a zip of 20,000 files', () => trips(zip(files(20_000))), /more than 10000 files/],
    [
      'zips nested 20 deep',
      () => trips(range(20).reduce((inner) => zip({ 'a.zip': inner }), zip(files(1)))),
      /more than 3 deep/,
    ],
    [
      'a continent',
      () => within({ west: -20, south: -35, east: 52, north: 38 }),
      /too large for one region/,
    ],
    [
      '100 million cells',
      () => [...within({ west: 10, south: 45, east: 12, north: 47 }), '--grid', 'h3:12'],
      /a region may have 20 million/,
    ],
    [
      'a billion laughs',
      () => {
        const levels = range(9).map((i) => `k${i + 1}: &k${i + 1} [${Array(10).fill(`*k${i}`)}]`);
        return ['run', newFile('esle.yaml', ['k0: &k0 ha', ...levels].join('\n'))];
      },
      /alias count/,
    ],
    [
      'a thousand requests at once',
      () => [
        'run',
        '--overpass',
        'http://127.0.0.1:9',
        '--bbox',
        '10,45,11,46',
        '--concurrency',
        '1000',
      ],
      /--concurrency: .*16/,
    ],
  ];
  for (const [name, argumentsOf, cause] of cases) {
    it(`refuses ${name}`, async () => {
      const { child, ended } = new Esle().start(...argumentsOf());
      const watchdog = setInterval(() => {
        const kilobytes = /VmHWM:\s*(\d+)/.exec(
          readFileSync(`/proc/${child.pid}/status`, 'utf8'),
        )?.[1];
        if (Number(kilobytes) > 1024 * CAP_MB) child.kill('SIGKILL');
      }, 20);
      child.on('exit', () => clearInterval(watchdog));
      const { code, stderr } = await ended;
      assert.equal(code, 2, `${child.signalCode} ${stderr}`);
      assert.match(stderr, cause);
    });
  }
});
