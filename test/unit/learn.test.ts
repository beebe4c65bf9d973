import assert from 'node:assert/strict';
import { type EncoderName, type Recipe, RESNET_NAMES } from '../../core/learn/model.js';
import { checkFit, parseSafetensors } from '../../core/learn/pretrained.js';
import { newDirectory } from '../support/files.js';
import { laboratoryOn } from '../support/laboratories.js';
import { assertClose, reference } from '../support/reference.js';
import { safetensors } from '../support/safetensors.js';

describe('the trainer', function () {
  this.timeout(600_000);
  const fast: Recipe = { profile: 'fast', dimensions: 64, seed: 0 };
  const laboratory = laboratoryOn('cpu');

  const lessons: [EncoderName, epochs: number][] = [
    ['compact', 30],
    ['cnn', 20],
    ['funnel', 20],
    ...RESNET_NAMES.map((name): [EncoderName, number] => [name, 5]),
  ];
  for (const [encoder, epochs] of lessons) {
    it(`teaches ${encoder} to tell a park from water in windows it has not seen`, async () => {
      const recipe: Recipe = {
        ...fast,
        encoder,
        epochs,
        objective: encoder === 'compact' ? 'measures' : 'labels',
      };
      const { losses, parkChances, leaked } = await laboratory.learn({ recipe, count: 4 });
      assert.ok(losses.at(-1)! < 0.7 * losses[0], `${losses}`);
      assert.deepEqual(
        parkChances.map((chance) => chance > 0.5),
        parkChances.map((_, i) => i % 2 === 0),
        `${parkChances}`,
      );
      assert.equal(leaked, 0);
    });
  }

  const unsupervised: Recipe[] = [
    { ...fast, objective: 'tile2vec', epochs: 20 },
    { ...fast, objective: 'autoencoder', encoder: 'compact', epochs: 30 },
  ];
  for (const recipe of unsupervised) {
    it(`brings like windows together under ${recipe.objective}, without labels`, async () => {
      const { losses, vectors } = await laboratory.learn({ recipe, count: 8 });
      assert.ok(losses.at(-1)! < 0.7 * losses[0], `${losses}`);
      const distances = (parity: number) =>
        vectors.flatMap((a, i) =>
          vectors
            .slice(0, i)
            .flatMap((b, j) =>
              (i + j) % 2 === parity ? Math.hypot(...a.map((x, d) => x - b[d])) : [],
            ),
        );
      assert.ok(Math.max(...distances(0)) < Math.min(...distances(1)));
    });
  }

  for (const change of [{}, { objective: 'tile2vec' }, { encoder: 'resnet18' }] as const) {
    it(`continues exactly from a checkpoint: ${JSON.stringify(change)}`, async () => {
      const { early, ends } = await laboratory.resume({
        recipe: { ...fast, epochs: 3, ...change },
        directory: newDirectory(),
      });
      assert.deepEqual(ends[1], ends[0]);
      assert.notEqual(early, ends[0].weights);
    });
  }

  it('learns the same from a batch taken in parts', async () => {
    assertClose(await laboratory.lossesInParts(4), await laboratory.lossesInParts(32), 1e-4);
  });

  for (const encoder of RESNET_NAMES) {
    it(`has torchvision's tensors in ${encoder}, and PyTorch's results on them`, async () => {
      const { tensors, vector, losses = [] } = reference('pytorch')[encoder];
      const ours = await laboratory.likePyTorch({ encoder, steps: losses.length });
      assert.equal(ours.tensors, tensors);
      assertClose(ours.vector, vector, 1e-3);
      assertClose(ours.losses, losses, 5e-3);
    });
  }

  it('turns a picture clockwise', async () => {
    assert.deepEqual(await laboratory.turnedPixels(), [
      { row: 0, column: 1 },
      { row: 1, column: 223 },
      { row: 223, column: 222 },
      { row: 222, column: 0 },
    ]);
  });
});

describe('starting weights', () => {
  const bias = { name: 'bn1.bias', shape: [2], values: Float32Array.of(1, 2) };

  it("leaves out the classifier and PyTorch's counters", () => {
    const counter = {
      name: 'bn1.num_batches_tracked',
      shape: [],
      values: new Float32Array(2),
      dtype: 'I64',
    };
    const { layout, values } = parseSafetensors(
      safetensors([counter, { ...bias, name: 'fc.bias' }, bias]),
    );
    assert.deepEqual([layout, values], [[{ name: bias.name, shape: [2] }], bias.values]);
  });

  it('says what is wrong with a file', () => {
    const faults: [Buffer, RegExp][] = [
      [Buffer.alloc(0), /not a safetensors file/],
      [Buffer.from('PK\x03\x04 a pickle in a zip'), /not a safetensors file/],
      [safetensors([bias]).subarray(0, -1), /cut short or damaged at bn1.bias/],
      [safetensors([{ ...bias, dtype: 'F16' }]), /is F16/],
      [safetensors([{ ...bias, values: Float32Array.of(1, NaN) }]), /NaN/],
    ];
    for (const [file, message] of faults)
      assert.throws(() => parseSafetensors(file), { name: 'InputError', message });
  });

  it('must be of the same network', () => {
    const other = { name: 'layer1.2.bn1.bias', shape: [2] };
    checkFit([bias], [bias, { name: 'embedding.bias', shape: [8] }]);
    assert.throws(() => checkFit([bias], [bias, other]), /lacks layer1.2.bn1.bias of 2/);
    assert.throws(() => checkFit([bias, other], [bias]), /has layer1.2.bn1.bias/);
    assert.throws(() => checkFit([{ ...bias, shape: [3] }], [bias]), /lacks bn1.bias of 2/);
  });
});
