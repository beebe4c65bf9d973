/** Reads a ResNet's weights from a safetensors file with torchvision's names. */
import { z } from 'zod';
import { InputError } from '../errors.js';
import { emptyWeights, type Layout, sizeOf, viewsOf, type Weights } from './parameters.js';

const count = z.int().nonnegative();
const tensorSchema = z.object({
  dtype: z.string(),
  shape: z.array(count),
  data_offsets: z.tuple([count, count]),
});
type Stored = z.output<typeof tensorSchema> & { name: string };

/** The paper drops the classifier, and the count of batches is bookkeeping. */
const UNUSED = /^fc\.|num_batches_tracked$|^__metadata__$/;

/** The file is a length in eight bytes, a JSON header of that length, and the tensors. */
function parseHeader(file: Buffer): { tensors: Stored[]; data: Buffer } {
  try {
    const end = 8 + Number(file.readBigUInt64LE());
    const entries = Object.entries(JSON.parse(file.toString('utf8', 8, end)) as object);
    const tensors = entries
      .filter(([name]) => !UNUSED.test(name))
      .map(([name, tensor]) => ({ name, ...tensorSchema.parse(tensor) }));
    return { tensors, data: file.subarray(end) };
  } catch {
    throw new InputError(
      'it is not a safetensors file. Convert a .pth file with safetensors.torch.save_file.',
    );
  }
}

export function parseSafetensors(file: Buffer): Weights {
  const { tensors, data } = parseHeader(file);
  for (const tensor of tensors) {
    const [start, end] = tensor.data_offsets;
    if (tensor.dtype !== 'F32')
      throw new InputError(`${tensor.name} is ${tensor.dtype}. Save the weights as float32.`);
    if (end > data.length || end - start !== 4 * sizeOf(tensor))
      throw new InputError(`it is cut short or damaged at ${tensor.name}.`);
  }

  // PyTorch's filters are [out, in, row, column], and TensorFlow's [row, column, in, out].
  const weights = emptyWeights(
    tensors.map(({ name, shape }) => ({
      name,
      shape: shape.length === 4 ? [shape[2], shape[3], shape[1], shape[0]] : shape,
    })),
  );
  [...viewsOf(weights).values()].forEach((view, index) => {
    const { name, shape, data_offsets } = tensors[index];
    const [outputs, inputs] = shape.length === 4 ? shape : [1, 1];
    const taps = view.length / (outputs * inputs);
    let offset = data_offsets[0];
    for (let output = 0; output < outputs; output++)
      for (let input = 0; input < inputs; input++)
        for (let tap = 0; tap < taps; tap++, offset += 4)
          view[(tap * inputs + input) * outputs + output] = data.readFloatLE(offset);
    if (!view.every(Number.isFinite)) throw new InputError(`${name} holds NaN or infinity.`);
  });
  return weights;
}

/** The file must hold the network's whole trunk, and nothing that the network lacks. */
export function checkFit(given: Layout, wanted: Layout): void {
  const spell = ({ name, shape }: Layout[number]): string => `${name} of ${shape.join(' × ')}`;
  const trunk = wanted.filter(({ name }) => /^(conv1|bn1|layer\d)\./.test(name));
  const [has, needs] = [given, trunk].map((layout) => new Set(layout.map(spell)));
  const missing = [...needs].find((tensor) => !has.has(tensor));
  const extra = [...has].find((tensor) => !needs.has(tensor));
  if (missing ?? extra) {
    const fault = missing ? `lacks ${missing}` : `has ${extra}, which the encoder has not`;
    throw new InputError(
      `--weights: the file ${fault}. Name its ResNet with --encoder, and use torchvision's names.`,
    );
  }
}
