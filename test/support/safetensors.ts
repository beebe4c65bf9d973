export interface Tensor {
  name: string;
  shape: number[];
  values: Float32Array;
  dtype?: string;
}

export function safetensors(tensors: Tensor[]) {
  let end = 0;
  const entries = tensors.map(({ name, shape, values, dtype = 'F32' }) => [
    name,
    { dtype, shape, data_offsets: [end, (end += values.byteLength)] },
  ]);
  const header = Buffer.from(
    JSON.stringify({ __metadata__: { format: 'pt' }, ...Object.fromEntries(entries) }),
  );
  const length = Buffer.alloc(8);
  length.writeBigUInt64LE(BigInt(header.length));
  return Buffer.concat([
    length,
    header,
    ...tensors.map(({ values }) => new Uint8Array(values.buffer)),
  ]);
}
