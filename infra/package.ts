/** Finishes the build after tsc: bundles the workflows and copies in the TensorFlow backend. */
import { chmod, cp, writeFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import path from 'node:path';
import { bundleWorkflowCode, DefaultLogger } from '@temporalio/worker';
import { built } from './paths.js';
import { VENDORED } from './tensorflow.js';

const backend = path.dirname(
  createRequire(import.meta.url).resolve('@tensorflow/tfjs-node-gpu/package.json'),
);
for (const folder of ['dist', 'binding']) {
  await cp(path.join(backend, folder), path.join(VENDORED, folder), {
    recursive: true,
    filter: (file) => !/_test\.js$|\.d\.ts$/.test(file),
  });
}
await writeFile(
  path.join(VENDORED, 'package.json'),
  '{ "type": "commonjs", "license": "Apache-2.0" }\n',
);
await chmod(built('cli/main.js'), 0o755);

// Written last: bootstrap.js takes its age for the build's.
const { code } = await bundleWorkflowCode({
  workflowsPath: built('workflows/index.js'),
  workflowInterceptorModules: [built('workflows/operations/interceptors.js')],
  logger: new DefaultLogger('WARN'),
});
await writeFile(built('workflow-bundle.js'), code);
