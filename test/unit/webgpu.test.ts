import assert from 'node:assert/strict';
import type { Recipe } from '../../core/learn/model.js';
import { newDirectory } from '../support/files.js';
import { laboratoryOn } from '../support/laboratories.js';
import { assertClose, reference } from '../support/reference.js';

describe('WebGPU, on a software adapter', () => {
  const [cpu, gpu] = [laboratoryOn('cpu'), laboratoryOn('webgpu')];
  const fast: Recipe = { profile: 'fast', dimensions: 8, seed: 0, epochs: 8 };

  for (const shape of [
    { size: 3, stride: 1, padding: 'same' },
    { size: 3, stride: 2, padding: 'same' },
    { size: 7, stride: 2, padding: 'valid' },
    { size: 1, stride: 2, padding: 'valid' },
  ] as const) {
    it(`has TensorFlow's gradients of ${JSON.stringify(shape)}`, async () => {
      assertClose(await gpu.gradients(shape), await cpu.gradients(shape), 1e-3);
    });
  }

  const changes: [Partial<Recipe>, step: number][] = [
    [{}, 8],
    [{ objective: 'tile2vec' }, 2],
    [{ encoder: 'cnn' }, 2],
    [{ encoder: 'resnet18' }, 2],
  ];
  for (const [change, step] of changes) {
    it(`gives the CPU's losses and vectors: ${JSON.stringify(change)}`, async () => {
      const lesson = { recipe: { ...fast, ...change }, step };
      const [expected, found] = await Promise.all([cpu.trainUntil(lesson), gpu.trainUntil(lesson)]);
      assertClose(found.losses, expected.losses, 2e-3);
      assertClose(found.vectors, expected.vectors, 2e-2);
    });
  }

  it("gives PyTorch's vector for a picture", async () => {
    const { vector } = await gpu.likePyTorch({ encoder: 'resnet18', steps: 0 });
    assertClose(vector, reference('pytorch').resnet18.vector, 1e-3);
  });

  it('trades checkpoints with the CPU', async () => {
    const directory = newDirectory();
    await cpu.trainUntil({ recipe: fast, step: 2, directory });
    await gpu.trainUntil({ recipe: fast, step: 5, directory });
    const relayed = await cpu.trainUntil({ recipe: fast, step: 8, directory });
    const whole = await cpu.trainUntil({ recipe: fast, step: 8 });
    assert.equal(relayed.bytes.length, 3);
    assertClose(relayed.losses, whole.losses, 2e-3);
  });

  it('takes no more memory as training goes on', async () => {
    for (const device of [cpu, gpu]) {
      const { bytes } = await device.trainUntil({ recipe: { ...fast, epochs: 24 }, step: 24 });
      assert.ok(bytes[23] <= bytes[11], `${bytes}`);
    }
  });

  it('reports a lack of memory, and gives no numbers after it', async () => {
    assert.equal(await gpu.sumSquareOfOnes(64), 4096);
    assert.equal(await gpu.sumSquareOfOnes(2 ** 13), 'DeviceMemoryError');
    assert.equal(await gpu.sumSquareOfOnes(64), 'DeviceMemoryError');
    // A petabyte, which is past any process's addresses.
    assert.equal(await cpu.sumSquareOfOnes(2 ** 24), 'DeviceMemoryError');
  });
});
