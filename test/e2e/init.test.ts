import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { parse } from 'yaml';
import { z } from 'zod';
import { settingsFrom } from '../../cli/config.js';
import { Esle } from '../support/cli.js';

describe('esle init', () => {
  const esle = new Esle();
  const read = (name: string) => readFileSync(`${esle.directory}/config/${name}`, 'utf8');
  const init = [
    'init',
    'config/esle.yaml',
    '--osm',
    'a: #1.pbf',
    '--epochs',
    '3',
    '--bbox',
    '-1,2,3,4',
  ];
  before(() => esle.json(...init));

  it('writes a config that means what the flags meant, and never overwrites one', async () => {
    const { osm, epochs, bbox } = settingsFrom({}, `${esle.directory}/config/esle.yaml`);
    assert.deepEqual([osm, epochs, bbox?.west], [`${esle.directory}/a: #1.pbf`, 3, -1]);
    await esle.fails(2, /exists already/, ...init);
  });

  it('refers to a JSON Schema that takes the config, and refuses mistakes', () => {
    const [, file] = /\$schema=(.*)/.exec(read('esle.yaml'))!;
    const schema = z.fromJSONSchema(JSON.parse(read(file)));
    const isValid = (text: string) => schema.safeParse(parse(text)).success;
    assert.ok([read('esle.yaml'), 'bbox: [1, 2, 3, 4]', 'maxDrift: 0.2'].every(isValid));
    assert.ok(!['epocs: 3', 'epochs: 0', 'until: never'].some(isValid));
  });
});
