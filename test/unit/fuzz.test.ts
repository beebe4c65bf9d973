import assert from 'node:assert/strict';
import fc from 'fast-check';
import { InputError } from '../../core/errors.js';
import { stationFeedOf } from '../../datasets/gbfs.js';
import { readOutline } from '../../datasets/outline.js';
import { readPoints } from '../../datasets/points.js';
import { readPorts } from '../../datasets/ports.js';
import { readTrips } from '../../datasets/trips.js';
import { newFile } from '../support/files.js';

const point = { type: 'Point', coordinates: [9.5, 47.1] };
const polygon = {
  type: 'MultiPolygon',
  coordinates: [
    [
      [
        [0, 0],
        [1, 0],
        [1, 1],
        [0, 0],
      ],
    ],
  ],
};
const collectionOf = (geometry: object) =>
  JSON.stringify({
    type: 'FeatureCollection',
    features: [{ type: 'Feature', id: 1, properties: { name: 'a' }, geometry }],
  });

const SAMPLES: [string, (file: string) => Promise<unknown>, string, number][] = [
  [
    'ports in CSV',
    readPorts,
    'id,lat,lon,opened,flow_per_hour\n1,47.1,9.5,2024-01-31,2\n"2",47.2,9.6,3/15/2020,\n',
    25,
  ],
  [
    'trips',
    readTrips,
    'started_at,start_station_id,end_station_id\n2024-03-15 08:10:00,1,2\n1710490200000,2,"1"\n',
    25,
  ],
  [
    'GBFS stations',
    readPorts,
    JSON.stringify({
      data: { stations: [{ station_id: 1, name: [{ text: 'a' }], lat: 47, lon: 9 }] },
    }),
    100,
  ],
  [
    'GBFS discovery',
    stationFeedOf,
    JSON.stringify({
      data: { en: { feeds: [{ name: 'station_information', url: 'https://a.example' }] } },
    }),
    100,
  ],
  ['points in GeoJSON', readPoints, collectionOf(point), 150],
  ['an outline in GeoJSON', readOutline, collectionOf(polygon), 150],
];

const SPLINTERS = [
  '',
  'null',
  '[]',
  '{}',
  '[[',
  '"',
  '""',
  ',',
  '\n',
  '\0',
  '-',
  '1e999',
  '99999999999999999999',
  '13',
  'true',
  '\ufffd',
];

describe('a damaged file gives a result or an InputError:', () => {
  for (const [name, read, sound, numRuns] of SAMPLES) {
    it(name, async () => {
      await read(newFile('sound', sound));
      const tokens = sound.match(/"[^"]*"|[\w.]+|[^]/g)!;
      const damage = fc.array(fc.tuple(fc.nat(tokens.length - 1), fc.constantFrom(...SPLINTERS)), {
        minLength: 1,
        maxLength: 2,
      });
      const isHandled = fc.asyncProperty(damage, async (changes) => {
        const text = changes
          .reduce((rest, [at, splinter]) => rest.with(at, splinter), [...tokens])
          .join('');
        await read(newFile('damaged', text)).catch((error) =>
          assert.ok(error instanceof InputError, `${error.stack}\n${text}`),
        );
      });
      await fc.assert(isHandled, { numRuns, endOnFailure: true });
    });
  }
});
