import assert from 'node:assert/strict';
import { chmodSync } from 'node:fs';
import path from 'node:path';
import { Snapshot } from '../../core/store/snapshot.js';
import { isInstalled, PACKAGES } from '../../infra/conda.js';
import { Esle, until } from '../support/cli.js';
import { newFile } from '../support/files.js';
import { softwareGpu } from '../support/lavapipe.js';
import { assertClose } from '../support/reference.js';
import { makeTown } from '../support/town.js';

/** A machine whose only programs of that name are these shell scripts. */
function withPrograms(scripts: Record<string, string>) {
  const folders = Object.entries(scripts).map(([name, script]) => {
    const file = newFile(name, `#!/bin/sh\n${script}\n`);
    chmodSync(file, 0o755);
    return path.dirname(file);
  });
  return { PATH: [...folders, process.env.PATH].join(':') };
}

describe('devices', () => {
  const noNvidia = withPrograms({ 'nvidia-smi': 'exit 9' });
  const osm = newFile('town.osm.pbf', makeTown().map.toPbf());
  const block = ['--osm', osm, '--bbox', '10.035,45.033,10.049,45.047', '--epochs', '1'];
  const deviceOf = async (esle: Esle, ...flags: string[]) =>
    (await esle.json('doctor', ...flags)).find(({ check }) => check === 'tensorflow').found;

  it('never chooses a software adapter, but takes one when asked for WebGPU', async () => {
    const esle = new Esle({ ...noNvidia, ...(await softwareGpu()) });
    assert.match(await deviceOf(esle), /runs on cpu/);
    assert.match(await deviceOf(esle, '--device', 'webgpu'), /runs on webgpu \(llvmpipe/);
  });

  it('starts no worker that lacks the GPU it was asked for', async () => {
    const esle = new Esle({ ...noNvidia, VK_DRIVER_FILES: '/nowhere.json' });
    await esle.fails(3, /nvidia-smi finds no GPU/, 'up', '--device', 'cuda');
    await esle.fails(3, /no adapter was found/, 'up', '--device', 'webgpu');
  });

  it('asks for the CUDA build where there is a driver, and only auto goes on without it', async function () {
    const programs = {
      'nvidia-smi': 'echo Model X',
      micromamba: 'echo "cannot get $*" >&2; exit 1',
    };
    const esle = new Esle({
      ...withPrograms(programs),
      MAMBA_EXE: 'micromamba',
      VK_DRIVER_FILES: '/nowhere.json',
    });
    if (isInstalled(PACKAGES.tensorflowCuda)) this.skip();
    await esle.fails(3, /cannot get .*libtensorflow=[\d.]+=cuda12/, 'up', '--device', 'cuda');
    assert.match(await deviceOf(esle), /runs on cpu/);
  });

  it("runs on the worker's device, names it, and gives the CPU's vectors", async () => {
    const [onGpu, onCpu] = [new Esle(await softwareGpu()), new Esle()];
    const worker = await onGpu.serve('up', '--device', 'webgpu');
    try {
      await onGpu.json('run', ...block, '--detach');
      const isOnGpu = async () => (await onGpu.json('status')).device?.startsWith('webgpu');
      await until(isOnGpu, 'the device to show in the status');
      await onCpu.json('run', ...block, '--device', 'cpu');
      await until(async () => (await onGpu.json('status')).state === 'COMPLETED', 'the run', 150);
    } finally {
      worker.child.kill('SIGKILL');
    }
    assert.match(worker.output.stderr, /Device: webgpu/);

    const [gpu, cpu] = await Promise.all(
      [onGpu, onCpu].map(({ store }) => Snapshot.open({ store })),
    );
    assert.match(gpu.manifest.model!.device, /^webgpu \(llvmpipe/);
    assertClose(gpu.manifest.model!.losses, cpu.manifest.model!.losses, 1e-3);
    const vectorsOf = async (snapshot: Snapshot) =>
      (await snapshot.query('SELECT vector FROM embeddings')).flatMap(
        ({ vector }) => vector as number[],
      );
    assertClose(await vectorsOf(gpu), await vectorsOf(cpu), 1e-2);
  });

  it('takes a batch in parts when it does not fit the device', async () => {
    // The software adapter binds 128 MiB at most, and this encoder needs 11 MB for each window.
    const flags = ['--encoder', 'cnn', '--windows', '16', '--until', 'train', '--device', 'webgpu'];
    const { code, stderr } = await new Esle(await softwareGpu()).start('run', ...block, ...flags)
      .ended;
    assert.equal(code, 0, stderr);
    assert.match(stderr, /Out of device memory, so each batch is now taken in 4 parts/);
  });
});
