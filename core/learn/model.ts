import type { ObjectKey } from '../store/objects.js';

/** The settings that decide what training produces. */
export interface Recipe {
  profile: 'fast';
  dimensions: number;
  epochs?: number;
  seed: number;
}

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
  device: string;
}
