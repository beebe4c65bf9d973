import assert from 'node:assert/strict';
import { gzipSync } from 'node:zlib';
import { sum } from '../../core/collections.js';
import { portsFromTrips, withTrips } from '../../core/siting/usage.js';
import { stationFeedOf } from '../../datasets/gbfs.js';
import { readPorts } from '../../datasets/ports.js';
import { readTrips } from '../../datasets/trips.js';
import { newFile, realData } from '../support/files.js';

const refusal = (message: RegExp) => ({ name: 'InputError', message });
import { zip } from '../support/zip.js';

describe('trips', () => {
  const ports = [
    { id: '7', code: 'A32', name: 'Quay, North', lat: 50, lon: 8 },
    { id: '12', code: 'B01', name: 'Market', lat: 50.01, lon: 8 },
    { id: '99', name: 'Depot', lat: 50.1, lon: 8 },
  ];
  // Four hours of operation, in which the quay sees four departures and arrivals and the market two.
  const trips = [
    [new Date('2024-03-15T08:10Z'), ports[0], ports[1]],
    [new Date('2024-03-15T09:30Z'), ports[1], ports[0]],
    [new Date('2024-03-15T11:59Z'), ports[0], ports[0]],
  ] as const;
  type Port = (typeof ports)[number];
  const table = (
    header: string,
    row: (at: Date, from: Port, to: Port) => unknown[],
    separator = ',',
  ) =>
    [
      header,
      ...trips.map(([at, from, to]) =>
        row(at, from, to)
          .map((cell) => `"${cell}"`)
          .join(separator),
      ),
    ].join('\n');
  const clock = (at: Date) => at.toISOString().slice(11, 16);
  const byId = table('started_at,start_station_id,end_station_id', (at, from, to) => [
    at.toISOString(),
    from.id,
    to.id,
  ]);
  const flowsFrom = async (content: string | Buffer, options = {}) =>
    withTrips(ports, await readTrips(newFile('trips', content), options));

  const layouts = {
    ids: byId,
    gzip: gzipSync(byId),
    'nested zips with strangers': zip({
      '__MACOSX/._a.csv': 'x',
      'Stations.csv': 'id,lat,lon\n1,2,3',
      'README.txt': '',
      'march.zip': zip({ 'a.csv': byId }),
    }),
    'padded ids under a title': table(
      'Trips in March\n\nDeparture;Departure station id;Return station id',
      (at, from, to) => [`15.03.2024 ${clock(at)}`, `00${from.id}`, `0${to.id}`],
      ';',
    ),
    'second ids': table('start_date,start_station_code,end_station_code', (at, from, to) => [
      `3/15/2024 ${clock(at)}:07 AM`,
      from.code,
      to.code,
    ]),
    'names and epoch milliseconds': table(
      'STARTSTATIONNAME,ENDSTATIONNAME,STARTTIMEMS',
      (at, from, to) => [from.name.toUpperCase(), to.name, +at],
    ),
    'an id and a name in one column': table(
      'Departure,Departure station,Return station',
      (at, from, to) => [
        `2024-03-15 ${clock(at).replace(/^0/, '')}`,
        `000${from.id} Old name`,
        `00${to.id} Old name`,
      ],
    ),
    'positions alone': table('start time,start_lat,start_lng,end_lat,end_lng', (at, from, to) => [
      `2024-03-15 ${clock(at)}:00.521000+00:00`,
      from.lat + 1e-4,
      from.lon,
      to.lat,
      to.lon,
    ]),
    'ids that mean other ports': table(
      'starttime,start station id,start_lat,start_lng,end station id,end_lat,end_lng',
      (at, from, to) => [at.toISOString(), 99, from.lat, from.lon, 99, to.lat, to.lon],
    ).replace(/"99"(?=,"50.01")/g, '"7"'),
  };
  for (const [layout, content] of Object.entries(layouts)) {
    it(`gives flow per hour of operation from ${layout}`, async () => {
      const joined = await flowsFrom(content);
      assert.deepEqual(
        joined.ports.map(({ flowPerHour, opened }) => [flowPerHour, opened]),
        [
          [1, '2024-03-15'],
          [0.5, '2024-03-15'],
          [undefined, undefined],
        ],
      );
      assert.deepEqual(joined.notes, ['Trips: 1 of 3 ports have none.']);
    });
  }

  it('does not count the time between files as operation', async () => {
    const { ports } = await flowsFrom(
      zip({ 'a.csv': byId, 'b.csv': byId.replaceAll('2024', '2021') }),
    );
    assert.deepEqual([ports[0].flowPerHour, ports[0].opened], [1, '2021-03-15']);
  });

  it('reports what it cannot use', async () => {
    const { notes } = await flowsFrom(`${byId}\n2024-03-15T09:00,404,\n,7,7\n`);
    assert.match(
      notes.join(' '),
      /1 of 5 have no start time.*2 of 8 departures and arrivals match no port, such as "404"/,
    );
  });

  it('takes headers from the settings', async () => {
    const german = byId.replace(/.*/, 'Beginn,Von,Nach');
    await assert.rejects(flowsFrom(german), refusal(/needs columns for time.*Beginn, Von, Nach/));
    const { ports } = await flowsFrom(german, {
      tripColumns: { time: 'Beginn', startId: 'Von', endId: 'Nach' },
    });
    assert.equal(ports[0].flowPerHour, 1);
  });

  it('names an ambiguous date, and takes the order from the settings', async () => {
    const ambiguous = 'started_at,start_station_id,end_station_id\n01/02/2024 10:00,7,7';
    await assert.rejects(flowsFrom(ambiguous), refusal(/ambiguous.*--date-order/));
    assert.equal((await flowsFrom(ambiguous, { dateOrder: 'mdy' })).ports[0].opened, '2024-01-02');
  });

  it('refuses trips of another system, and damaged or outsized archives', async () => {
    await assert.rejects(flowsFrom(byId.replace(/"(7|12)"/g, '5')), refusal(/"5", matches a port/));
    await assert.rejects(flowsFrom(zip({ 'a.csv': byId }).subarray(0, 99)), refusal(/damaged/));
    const nested = [1, 2, 3, 4].reduce<Buffer>(
      (inner) => zip({ 'a.zip': inner }),
      Buffer.from(byId),
    );
    await assert.rejects(flowsFrom(nested), refusal(/nests archives/));
    const parts = Object.fromEntries(Array.from({ length: 20 }, (_, i) => [`${i}.csv`, 'x']));
    await assert.rejects(flowsFrom(zip(parts, 4e9)), refusal(/unpacks to more than 64 GiB/));
  });

  for (const [file, list, count, matched] of [
    [
      'boston/202012-bluebikes-tripdata.zip',
      'boston/current_bluebikes_stations_2022-11.csv',
      74_002,
      0.98,
    ],
    ['vancouver/Mobi_System_Data_2019-02.csv.gz', 'vancouver/stations.csv', undefined, 0.9],
    ['formats/citibike_sample.zip', undefined, 200, 1],
    ['formats/divvy_202102_head.csv', undefined, undefined, 0.85],
    ['formats/edinburgh_202104_head.csv', undefined, undefined, 1],
  ] as const) {
    it(`joins ${file} unedited`, async function () {
      const usages = await readTrips(realData(this, `bike/${file}`));
      const listed = list
        ? (await readPorts(realData(this, `bike/${list}`))).ports
        : portsFromTrips(usages);
      const total = sum(usages.map(({ trips }) => trips));
      const strays = Number(
        /(\d+) of \d+ departures/.exec(withTrips(listed, usages).notes.join())?.[1] ?? 0,
      );
      assert.equal(total, count ?? total);
      assert.ok(1 - strays / (2 * total) >= matched, `${strays} of ${2 * total} unmatched`);
    });
  }

  it("reads London's dates day first, and asks for its list of ports", async function () {
    const usages = await readTrips(realData(this, 'bike/formats/london_journeys_sample.zip'));
    assert.equal(
      withTrips([{ id: '18', lat: 51.5, lon: -0.12 }], usages).ports[0].opened,
      '2016-01-10',
    );
    assert.throws(() => portsFromTrips(usages), refusal(/--ports/));
  });
});

describe('GBFS discovery', () => {
  const feedOf = (data: object) => stationFeedOf(newFile('gbfs.json', JSON.stringify({ data })));
  const feeds = (url: string) => ({ feeds: [{ name: 'station_information', url }] });

  it('finds the stations in each version', async () => {
    assert.equal(await feedOf(feeds('https://a.example/3')), 'https://a.example/3');
    assert.equal(await feedOf({ fr: feeds('https://a.example/2') }), 'https://a.example/2');
    assert.equal(await feedOf({ stations: [] }), undefined);
  });

  it('lets a feed name neither a file nor a secret', async () => {
    await assert.rejects(feedOf(feeds('stations.json')), refusal(/not a web address/));
    assert.doesNotMatch(String(await feedOf(feeds('https://a.example/?${ESLE_SECRET_X}'))), /\$\{/);
  });
});
