import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';
import { Worker } from '@temporalio/worker';
import { built } from '../../infra/paths.js';
import { installRuntime } from '../../worker/runtime.js';

const FOLDER = new URL('../fixtures/histories/', import.meta.url);

/** Replays every recorded history, and lists the errors. See test/support/record-histories.ts. */
async function replay(edit = (json: string) => json) {
  installRuntime();
  const recorded = readdirSync(FOLDER).map((name) =>
    JSON.parse(edit(gunzipSync(readFileSync(new URL(name, FOLDER))).toString())),
  );
  const options = { workflowBundle: { codePath: built('workflow-bundle.js') } };
  const errors = [];
  for await (const { workflowId, error } of Worker.runReplayHistories(options, recorded)) {
    if (error) errors.push(`${workflowId}: ${error.message}`);
  }
  return errors;
}

describe('the workflows', () => {
  it('replay the recorded histories, so an upgrade strands no run', async () => {
    assert.deepEqual(await replay(), []);
  });

  it('would not replay a history with another step in it', async () => {
    const errors = await replay((json) => json.replaceAll('"fetchBlock"', '"somethingElse"'));
    assert.match(errors.join(), /esle-gate.*somethingElse/);
  });
});
