import type { ObjectKey } from '../store/objects.js';

export const PROFILE_NAMES = ['fast', 'paper'] as const;
export const RESNET_NAMES = ['resnet18', 'resnet50', 'resnet101', 'resnet152'] as const;

export type Profile = (typeof PROFILE_NAMES)[number];
export type EncoderName = 'compact' | 'cnn' | 'funnel' | (typeof RESNET_NAMES)[number];
export type ObjectiveName = 'labels' | 'measures' | 'tile2vec' | 'autoencoder';

/** The settings that decide what training produces. What is left out comes from the profile. */
export interface Recipe {
  profile: Profile;
  dimensions: number;
  seed: number;
  epochs?: number;
  encoder?: EncoderName;
  objective?: ObjectiveName;
  /** The most windows to sample. */
  windows?: number;
  /** How much of the sample to use. A smaller share is part of every larger one. */
  share?: number;
  /** A safetensors file to start from. */
  weights?: string;
  /** The pictures came from a tile server. */
  tiles?: boolean;
}

/** The time spent in training steps. */
export type Effort = Record<'seconds' | 'cpuSeconds', number>;

/** Trained weights. Vectors are comparable only within one model. */
export interface Model {
  /** The start of the weights' SHA-256. */
  id: string;
  weights: ObjectKey;
  recipe: Recipe;
  /** How often the region had been retrained on request; it varies the seed. */
  generation: number;
  /** The spatial blocks that training drew on. Labels are scored everywhere else. */
  trainedBlocks: ObjectKey<number[]>;
  windows: number;
  epochs: number;
  /** The mean training loss of each epoch. */
  losses: number[];
  /** Where training ended. */
  device: string;
  effort: Effort;
}
