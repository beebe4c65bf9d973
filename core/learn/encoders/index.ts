import type * as tf from '@tensorflow/tfjs';
import type { Input } from '../images.js';
import type { EncoderName, Recipe } from '../model.js';
import type { Encoder, Network } from '../network.js';
import { encoderOf } from '../profiles.js';
import { compact } from './compact.js';
import { cnn, funnel } from './plain.js';
import { RESNETS } from './resnet.js';

const ENCODERS: Record<EncoderName, Encoder> = { compact, cnn, funnel, ...RESNETS };

export function encode(recipe: Recipe, network: Network, input: Input): tf.Tensor2D {
  return ENCODERS[encoderOf(recipe)](network, input, recipe.dimensions);
}
