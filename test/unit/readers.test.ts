import assert from 'node:assert/strict';
import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { InputError } from '../../core/errors.js';
import { areaHolds } from '../../core/map/area.js';
import { parseSettings } from '../../core/settings.js';
import { Database, literal } from '../../core/store/database.js';
import { parsePoly, readOutline } from '../../datasets/outline.js';
import { readPoints } from '../../datasets/points.js';
import { readPorts } from '../../datasets/ports.js';
import { newFile, realData } from '../support/files.js';
import { rectangle } from '../support/osm.js';

const refusal = (message: RegExp) => ({ name: 'InputError', message });

describe('points', () => {
  const expected = [
    { id: '007', lat: 47.5, lon: 9.25 },
    { id: 'a, "b"', lat: -47.25, lon: 9.5 },
  ];
  const clean = 'id,lat,lon\n007,47.5,9.25\n"a, ""b""",-47.25,9.5\n';
  const forms = {
    'a clean file': clean,
    gzip: gzipSync(clean),
    'a byte-order mark and CRLF': `\ufeff${clean.replaceAll('\n', '\r\n')}`,
    'semicolons and decimal commas': 'ID;Latitude;Longitude\n007;47,5;9,25\n"a, ""b""";-47,25;9,5',
    'tabs and more columns': 'note\tLNG\tLAT\tid\nx\t9.25\t47.5\t007\n\t9.5\t-47.25\t"a, ""b"""\n',
    'a title and empty rows': `My shops; as of May\n\n${clean.replace('9.25\n', '9.25\n,,\n\n')},,\n`,
    GeoJSON: JSON.stringify({
      type: 'FeatureCollection',
      features: expected.map(({ id, lat, lon }) => ({
        type: 'Feature',
        id,
        geometry: { type: 'Point', coordinates: [lon, lat] },
      })),
    }),
  };
  for (const [name, content] of Object.entries(forms)) {
    it(`are read from ${name}`, async () =>
      assert.deepEqual(await readPoints(newFile("it's [a] file*", content)), expected));
  }

  it('are read from Parquet', async () => {
    const file = newFile('points.parquet', '');
    using database = await Database.open();
    await database.run(
      `COPY (FROM read_csv(${literal(newFile('points.csv', clean))})) TO ${literal(file)}`,
    );
    assert.deepEqual(await readPoints(file), expected);
  });

  const faults: [string | Uint8Array, RegExp][] = [
    ['id,east,north\n1,2,3', /needs columns for lat, lon, but has: id, east, north/],
    ['id,lat,lon\n1,2,3\n1,4,5', /rows 1 and 2 have the same id/],
    ['id,lat,lon\n1,139.7,35.6', /row 1 .* look swapped/],
    ['id,lat,lon\n1,north,3', /latitude in row 1 is "north"/],
    ['id,lat,lon\n1,,3', /row 1 has no position/],
    ['id,lat,lon\n', /no rows/],
    [Buffer.from('id,lat,lon\nZürich,47,8', 'latin1'), /not UTF-8/],
  ];
  for (const [content, cause] of faults) {
    it(`are refused: ${cause.source}`, () =>
      assert.rejects(readPoints(newFile('points.csv', content)), refusal(cause)));
  }
});

describe('ports', () => {
  const openedOn = async (dates: string[], order?: 'dmy' | 'mdy') => {
    const rows = dates.map((date, i) => `${i},45,${10 + i},"${date}"`);
    const { ports } = await readPorts(
      newFile('ports.csv', ['id,lat,lon,opened', ...rows].join('\n')),
      { dateOrder: order },
    );
    return ports.map(({ opened }) => opened);
  };

  it('count the rows that repeat or have no position', async () => {
    const file = newFile(
      'ports.csv',
      'station_id,lat,lon\n1,45,10\n1,45,10\n1,46,10\n2,,\n3,0,0\n',
    );
    const { ports, ...counts } = await readPorts(file);
    assert.deepEqual(
      ports.map(({ id }) => id),
      ['1', '1#2'],
    );
    assert.deepEqual(counts, { rows: 5, duplicates: 1, withoutPosition: 2 });
  });

  it('open on the same day however it is spelt', async () => {
    const spellings = [
      '2021-03-25',
      '2021-03-25T23:30:00-05:00',
      '2021/3/25',
      '25.03.2021',
      '25/3/21 8:05',
      '25-Mar-21',
      'March 25, 2021',
      '25 Mar 2021',
      '20210325',
      '1616673600',
    ];
    assert.deepEqual(
      await openedOn(spellings),
      spellings.map(() => '2021-03-25'),
    );
    assert.deepEqual(await openedOn(['3/25/2021 1:05 PM', '3/4/2021', '2019', 'N/A']), [
      '2021-03-25',
      '2021-03-04',
      '2019-01-01',
      undefined,
    ]);
  });

  it('do not guess which of day and month comes first', async () => {
    await assert.rejects(
      openedOn(['01/02/2024']),
      refusal(/"01\/02\/2024" is ambiguous.*--date-order/),
    );
    await assert.rejects(openedOn(['soon']), refusal(/row 1 opened on "soon"/));
    assert.deepEqual(await openedOn(['01/02/2024'], 'mdy'), ['2024-01-02']);
  });

  const realLists = {
    'boston/current_bluebikes_stations_2022-11.csv': 447,
    'boston/gbfs_station_information_2019-11.json': 284,
    'boston/ports_history.csv': 776,
    'formats/Divvy_Stations_2017_Q3Q4.csv': 585,
    'formats/helsinki_hsl_stations.csv': 465,
    'formats/v2.2_oslo_station_information.json': 260,
    'formats/v3.0_station_information.json': 23,
    'tokyo/docomo_cycle_station_20241013.csv': 5452,
    'tokyo/docomo_tokyo_gbfs_station_information_2022.json': 1077,
    'vancouver/stations.csv': 265,
  };
  for (const [name, rows] of Object.entries(realLists)) {
    it(`are read from ${name}`, async function () {
      const list = await readPorts(realData(this, `bike/${name}`));
      assert.equal(list.rows, rows);
      assert.ok(list.ports.length > 0.7 * rows && list.ports.every(({ name }) => name));
    });
  }
});

describe('outlines', () => {
  const outer = rectangle(10, 45, 11, 46);
  const hole = rectangle(10.4, 45.4, 10.6, 45.6);
  const section = (name: string, ring: number[][]) => [
    name,
    ...ring.map((p) => `  ${p[0].toExponential()}\t${p[1]}`),
    'END',
  ];
  const poly = ['town', ...section('1', outer), ...section('!2', hole.slice(1)), 'END'].join(
    '\r\n',
  );

  for (const [format, content] of [
    ['.poly', poly],
    ['GeoJSON', JSON.stringify({ type: 'Polygon', coordinates: [outer, hole] })],
  ]) {
    it(`keep their holes in ${format}`, async () => {
      const area = await readOutline(newFile('area', content));
      assert.deepEqual(
        [10.2, 10.5, 11.2].map((lon) => areaHolds(area, { lon, lat: 45.5 })),
        [true, false, false],
      );
    });
  }

  it('give rings or a clear error for any damaged .poly', () => {
    fc.assert(
      fc.property(fc.nat(poly.length), fc.nat(30), fc.string(), (at, length, text) => {
        try {
          for (const ring of parsePoly(poly.slice(0, at) + text + poly.slice(at + length)))
            assert.ok(ring.length >= 8);
        } catch (error) {
          assert.ok(error instanceof InputError, error as Error);
        }
      }),
    );
  });
});

describe('settings', () => {
  const faults: [object, RegExp][] = [
    [{ bbox: '9,48,10,47' }, /--bbox: the box is inverted: south/],
    [{ bbox: '10,47,9,48' }, /--bbox: the box is inverted: west/],
    [{ bbox: '9,47,10' }, /four numbers/],
    [{ grid: 'h4' }, /--grid: expected jis/],
    [{ grid: 'jis', points: 'points.csv' }, /not both/],
    [{ epochs: '0' }, /--epochs/],
    [{ name: '../other' }, /--name/],
    [{ ports: 'osm:amenity' }, /osm:key=value/],
    [{ osm: undefined }, /--osm: name the map/],
    [{ osm: 'https://me:hunter2@example.org/a.pbf' }, /^(?!.*hunter2).*credential/],
    [{ osm: 'https://example.org/a.pbf?X-Amz-Signature=abc' }, /credential/],
  ];
  for (const [options, cause] of faults) {
    it(`refuse ${JSON.stringify(options)}`, () =>
      assert.throws(() => parseSettings({ osm: 'a.pbf', ...options }), refusal(cause)));
  }

  it('name a region after its map', () => {
    assert.equal(
      parseSettings({ osm: 'https://example.org/malta-latest.osm.pbf?key=${ESLE_SECRET_KEY}' })
        .name,
      'malta-latest',
    );
  });
});
