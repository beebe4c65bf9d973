import assert from 'node:assert/strict';
import path from 'node:path';
import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { visitAt } from '../../core/nextpoi/checkins.js';
import { divide } from '../../core/nextpoi/protocols.js';
import { Database } from '../../core/store/database.js';
import { readCheckins } from '../../datasets/checkins.js';
import { newDirectory, newFile, realData } from '../support/files.js';

const HEADER = 'user_id,poi_id,category,latitude,longitude,utc_time,tz_offset_min';
const read = (content: string | Uint8Array) => readCheckins(newFile('checkins', content));

const SAMPLE = `${HEADER}
007,b,Café,40.75,-73.5,2012-04-03T18:00:09Z,-240
7,a,Bar,40.5,-74,2012-04-13T01:30:00Z,-240
`;

describe('reading check-ins', () => {
  it('keeps ids as text, and knows the local time', async () => {
    const { checkins, notes } = await read(SAMPLE);
    assert.deepEqual(checkins.users, ['007', '7']);
    assert.deepEqual(checkins.pois[1], { id: 'b', lat: 40.75, lon: -73.5, categories: [1] });
    // Thursday, half past nine in the evening.
    assert.equal(visitAt(checkins, 1).clock, 3 * 24 + 21.5);
    assert.deepEqual(notes, []);
  });

  const raw =
    '007\tb\tc1\tCafé\t40.75\t-73.5\t-240\tTue Apr 03 18:00:09 +0000 2012\r\n' +
    '7\ta\tc2\tBar\t40.5\t-74\t-240\tFri Apr 13 01:30:00 +0000 2012\r\n';
  const spellings = {
    "Foursquare's raw layout": Buffer.from(raw, 'latin1'),
    'that layout as packed UTF-8': gzipSync(raw),
    'that layout under a header': `userId\tvenueId\tvenueCategoryId\tvenueCategory\tlatitude\tlongitude\ttimezoneOffset\tutcTimestamp\n${raw}`,
    'times with their own zone':
      'user,poi,category,lat,lon,time\n7,a,Bar,40.5,-74,2012-04-12T21:30:00-04:00\n007,b,Café,40.75,-73.5,2012-04-03 14:00:09-0400',
    'local times beside UTC':
      'user,poi,category,lat,lon,UTC_time,local_time\n007,b,Café,40.75,-73.5,1333476009,2012-04-03 14:00:09\n7,a,Bar,40.5,-74,1334280600,2012-04-12 21:30:00',
    "a spreadsheet's export":
      'Check-ins\n\nUser ID;POI ID;Category;Lat;Lon;Local time;UTC offset\n007;b;Café;40,75;-73,5;03.04.2012 14:00:09;-4\n;;;;;;\n7;a;Bar;40,5;-74;12.04.2012 21:30;-04:00',
  };
  for (const [name, content] of Object.entries(spellings)) {
    it(`reads the same from ${name}`, async () => {
      const file = newFile('checkins', content);
      assert.deepEqual(await readCheckins(file, 'dmy'), await read(SAMPLE));
    });
  }

  it('gathers categories from lists, separators and repeated rows', async () => {
    const file = path.join(newDirectory(), 'checkins.parquet');
    using database = await Database.open();
    await database.run(
      `COPY (SELECT 1 AS user_id, 2 AS poi_id, ['Bar', 'Tea, Coffee', 'Men''s Store'] AS categories,
         1.5 AS lat, 2.5 AS lon, TIMESTAMP '2024-01-01 10:00' AS utc_time) TO '${file}'`,
    );
    const listed = await readCheckins(file);
    const separated = await read(
      `${HEADER}\n1,2,"Tea, Coffee | Bar",1.5,2.5,2024-01-01 10:00,0\n1,2,Men's Store;BAR,1.5,2.5,2024-01-01 10:00,0`,
    );
    assert.deepEqual(listed.checkins.categories, ['Bar', "Men's Store", 'Tea, Coffee']);
    assert.deepEqual(separated.checkins, listed.checkins);
    assert.match(separated.notes[0], /1 of 2 rows repeat/);
  });

  it('finds the instant and the offset of any time with a zone', async () => {
    const moments = fc
      .sample(fc.tuple(fc.integer({ min: 0, max: 2e9 }), fc.integer({ min: -48, max: 56 })))
      .map(([seconds, quarters]) => ({ seconds, offset: 15 * quarters }))
      .sort((a, b) => a.seconds - b.seconds);
    const lines = moments.map(({ seconds, offset }, user) => {
      const wall = new Date(1000 * (seconds + 60 * offset)).toISOString().slice(0, 19);
      const zone = new Date(60_000 * Math.abs(offset)).toISOString().slice(11, 16);
      return `${user},p,1,1,${wall}${offset < 0 ? '-' : '+'}${zone}`;
    });
    const { rows } = (await read(['user,poi,lat,lon,time', ...lines].join('\n'))).checkins;
    assert.deepEqual(
      moments.map((_, row) => ({ seconds: rows.seconds[row], offset: rows.offset[row] })),
      moments,
    );
  });

  it('leaves out incomplete rows, and says how many', async () => {
    const { checkins, notes } = await read(
      `${SAMPLE},a,Bar,40.5,-74,2012-05-01,0\n8,c,Bar,NA,NA,2012-05-01,0\n9,a,,,,2012-05-01,0`,
    );
    assert.deepEqual(checkins.users, ['007', '7', '9']);
    assert.match(notes[0], /2 of 5 rows lack/);
  });

  const faults: [string | Uint8Array, RegExp][] = [
    [SAMPLE.replace('2012-04-13T01:30:00Z', 'noon'), /row 2, "noon" is not a date/],
    [SAMPLE.replace('40.5,-74', '139.7,35.6'), /row 2, "139.7" is not a latitude.*swapped/],
    [SAMPLE.replace('Z,-240', 'Z,America/New_York'), /row 1, .* is not an offset/],
    [SAMPLE.replace('tz_offset_min', 'split'), /"-240" is not a split/],
    [SAMPLE.replace('poi_id', 'shop'), /needs columns for user, poi/],
    [HEADER, /no row has/],
    [gzipSync(SAMPLE).subarray(0, 12), /damaged/],
  ];
  for (const [content, message] of faults) {
    it(`refuses a file with ${message}`, () =>
      assert.rejects(read(content), { name: 'InputError', message }));
  }

  it("finds STHGCN's targets in New York", async function () {
    const { checkins } = await readCheckins(realData(this, 'checkins/nyc_getnext.csv.gz'));
    assert.equal(divide(checkins, 'trajectory', 'validation').targets.length, 1400);
    assert.equal(divide(checkins, 'trajectory', 'test').targets.length, 1347);
  });
});
