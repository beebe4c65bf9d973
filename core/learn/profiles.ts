/** What each profile trains, and how. */
import { ORIENTATIONS } from '../map/raster.js';
import type { EncoderName, ObjectiveName, Profile, Recipe } from './model.js';

interface Method {
  encoder: EncoderName;
  objective: ObjectiveName;
  dimensions: number;
  maxWindows: number;
  batch: number;
  /** How many of the square's symmetries training shows. */
  orientations: number;
  epochs: (windows: number) => number;
  /** The learning rate, from the share of the steps done alone, so that a resumed run rejoins it. */
  rate: (progress: number) => number;
  /** Adam's β₂. */
  varianceDecay: number;
}

const WARM_UP_SHARE = 0.15;

/** A linear rise, then half a cosine. */
function oneCycle(progress: number): number {
  if (progress < WARM_UP_SHARE) return progress / WARM_UP_SHARE;
  return (1 + Math.cos((Math.PI * (progress - WARM_UP_SHARE)) / (1 - WARM_UP_SHARE))) / 2;
}

export const PROFILES: Record<Profile, Method> = {
  fast: {
    encoder: 'compact',
    objective: 'measures',
    dimensions: 64,
    maxWindows: 32_768,
    batch: 32,
    orientations: ORIENTATIONS,
    // Training sees about the same number of windows, however many distinct ones there are.
    epochs: (windows) => Math.min(40, Math.ceil(48_000 / windows)),
    rate: (progress) => 0.003 * oneCycle(progress),
    varianceDecay: 0.99,
  },
  paper: {
    encoder: 'resnet18',
    objective: 'labels',
    dimensions: 512,
    maxWindows: 17_920,
    batch: 64,
    orientations: 1,
    epochs: () => 20,
    // A tenth after 8 of the 20 epochs, and again after 16.
    rate: (progress) => 0.001 / 10 ** Math.floor((progress * 20) / 8),
    varianceDecay: 0.999,
  },
};

export const encoderOf = ({ encoder, profile }: Recipe): EncoderName =>
  encoder ?? PROFILES[profile].encoder;
