import assert from 'node:assert/strict';
import { fixedLists, putTable } from '../../core/store/arrow.js';
import { DirectoryStore } from '../../core/store/directory.js';
import { checkFeatures, checkWhole, comparable } from '../../core/store/gates.js';
import type { Manifest } from '../../core/store/manifest.js';
import { Snapshot } from '../../core/store/snapshot.js';
import { webhookUrl } from '../../core/settings/refresh.js';
import { newDirectory } from '../support/files.js';

describe('the gates', () => {
  const check = async (context: number[], expected: number) => {
    const store = new DirectoryStore(newDirectory());
    const column = (values: number[]) =>
      fixedLists({ values: Float32Array.from(values), width: 2 });
    const part = await putTable(store, 'embeddings', {
      vector: column([1, 2]),
      context: column(context),
    });
    const manifest = { cells: { expected, present: part.rows }, tables: { embeddings: [part] } };
    return checkWhole(new Snapshot(store, manifest as unknown as Manifest));
  };

  it('want a finite vector for every cell', async () => {
    await check([3, 4], 1);
    await assert.rejects(check([3, NaN], 1), { name: 'GateError', message: /not finite/ });
    await assert.rejects(check([3, 4], 2), { name: 'GateError', message: /1 of 2 cells/ });
  });

  it('allow a loss up to the limit, and any loss on other ground', () => {
    const previous = { vitals: { scope: 'town', features: 1000 } } as Manifest;
    const refresh = (scope: string, features: number) => () =>
      checkFeatures(comparable(previous, scope), { scope, features }, 0.1);
    assert.doesNotThrow(refresh('town', 900));
    assert.throws(refresh('town', 899), /lost 10%/);
    assert.doesNotThrow(refresh('corner', 10));
  });
});

describe('a webhook', () => {
  it('may not put its secret in the settings', () => {
    const isTaken = (url: string) => webhookUrl.safeParse(url).success;
    assert.ok(
      [
        'https://example.com/alarm',
        '${ESLE_SECRET_HOOK}',
        'https://hooks.slack.com/${ESLE_SECRET_A}',
      ].every(isTaken),
    );
    assert.ok(
      !['https://hooks.slack.com/services/T/B/x', 'https://example.com/?token=x', 'alarm'].some(
        isTaken,
      ),
    );
  });
});
