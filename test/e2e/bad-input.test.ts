import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { Esle } from '../support/cli.js';
import { newDirectory, newFile } from '../support/files.js';
import { makeTown } from '../support/town.js';

describe('esle run on bad input', () => {
  const pbf = makeTown().map.toPbf();
  const osm = newFile('town.osm.pbf', pbf);
  const cases: [string, string[], RegExp][] = [
    [
      'a truncated file',
      ['--osm', newFile('cut.osm.pbf', pbf.subarray(0, 50_000))],
      /cut.osm.pbf: the file is truncated/,
    ],
    ['the wrong format', ['--osm', newFile('page.osm.pbf', '<html></html>')], /web page/],
    ['a missing file', ['--osm', 'nowhere.pbf'], /nowhere.pbf: there is no such file/],
    ['an inverted box', ['--osm', osm, '--bbox', '10.1,45.06,10.02,45.02'], /inverted/],
    [
      'an area outside the extract',
      ['--osm', osm, '--bbox', '45.02,10.02,45.06,10.06'],
      /outside the extract .* look swapped/,
    ],
    [
      'ports of another city',
      ['--osm', osm, '--ports', newFile('p.csv', 'lat,lon\n1,2')],
      /no port inside the area/,
    ],
    [
      'a point off the map',
      ['--osm', osm, '--points', newFile('p.csv', 'id,lat,lon\na,45.04,10.04\nb,46,10')],
      /1 of the 2 points .* "b"/,
    ],
    ['a grid of another country', ['--osm', osm, '--grid', 'jis'], /jis grid is defined only/],
    [
      'an unknown model',
      ['--osm', osm, '--model', 'elsewhere'],
      /no model for a region named elsewhere/,
    ],
    [
      'a misspelt setting',
      [newFile('esle.yaml', `osm: ${osm}\nepocs: 3`)],
      /no setting "epocs". Did you mean "epochs"/,
    ],
  ];
  for (const [name, args, cause] of cases) {
    it(`names the cause of ${name}, and publishes nothing`, async () => {
      const esle = new Esle();
      await esle.fails(2, cause, 'run', ...args);
      assert.ok(!existsSync(`${esle.store}/regions`));
    });
  }

  it('says what to install when micromamba is missing', () =>
    new Esle({ ESLE_CACHE: newDirectory(), MAMBA_EXE: 'no-such-program' }).fails(
      3,
      /Install micromamba/,
      'run',
      '--osm',
      osm,
    ));
});
