import { rmSync } from 'node:fs';
import fc from 'fast-check';
import { install, PACKAGES } from '../../infra/conda.js';
import { environmentFor } from '../../infra/devices.js';
import { TEMPORARY } from './files.js';
import { softwareGpu } from './lavapipe.js';

fc.configureGlobal({ seed: 2024, numRuns: 200 });

// Tests talk only to servers that they started, whatever the developer's shell points at.
for (const name of Object.keys(process.env)) {
  if (/^(TEMPORAL_|AWS_|ESLE_STORE)/.test(name)) delete process.env[name];
}
process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED = 'true';
process.env.AWS_EC2_METADATA_DISABLED = 'true';

export async function mochaGlobalSetup() {
  await install(PACKAGES.temporal);
  await install(PACKAGES.seaweedfs);
  await environmentFor('cpu');
  await softwareGpu();
}

export function mochaGlobalTeardown() {
  rmSync(TEMPORARY, { recursive: true, force: true, maxRetries: 5 });
}
