/** The trained network in plain arithmetic, so that a recommendation needs no TensorFlow. */

export type Layer = {
  /** A row of input weights for each output. */
  weights: number[];
  biases: number[];
};

/** The situation's layer makes the biases of the first of the others. ReLU lies between those. */
export interface Network {
  situation: Layer;
  layers: Layer[];
}

/** Four outputs at a time, which reads each input a quarter as often. */
function apply(weights: number[], biases: number[], input: number[], output: number[]): number[] {
  const width = input.length;
  let unit = 0;
  for (; unit + 4 <= biases.length; unit += 4) {
    let [a, b, c, d] = [biases[unit], biases[unit + 1], biases[unit + 2], biases[unit + 3]];
    for (let i = 0, w = unit * width; i < width; i++, w++) {
      const value = input[i];
      a += value * weights[w];
      b += value * weights[w + width];
      c += value * weights[w + 2 * width];
      d += value * weights[w + 3 * width];
    }
    output[unit] = a;
    output[unit + 1] = b;
    output[unit + 2] = c;
    output[unit + 3] = d;
  }
  for (; unit < biases.length; unit++) {
    output[unit] = biases[unit];
    for (let i = 0; i < width; i++) output[unit] += input[i] * weights[unit * width + i];
  }
  return output;
}

/** Returns what gives a candidate's logit in that situation. */
export function scorerOf(network: Network, situation: number[]): (features: number[]) => number {
  const { layers } = network;
  const shift = apply(network.situation.weights, network.situation.biases, situation, []);
  const biases = layers.map((layer, depth) =>
    depth === 0 ? layer.biases.map((bias, unit) => bias + shift[unit]) : layer.biases,
  );
  const outputs = biases.map((values) => [...values]);
  return (features) => {
    let values = features;
    for (let depth = 0; depth < layers.length; depth++) {
      if (depth > 0) for (let i = 0; i < values.length; i++) values[i] = Math.max(0, values[i]);
      values = apply(layers[depth].weights, biases[depth], values, outputs[depth]);
    }
    return values[0];
  };
}
