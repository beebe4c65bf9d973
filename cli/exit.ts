import { type FinalErrorName, isFinalErrorName } from '../core/errors.js';

export class Interrupted extends Error {
  override name = 'Interrupted';
}

export const EXIT_CODES: Record<FinalErrorName | 'Interrupted', number> = {
  InputError: 2,
  SetupError: 3,
  GateError: 4,
  CorruptionError: 5,
  Interrupted: 130,
};

export function exitCodeOf({ name }: Error): number {
  return isFinalErrorName(name) || name === 'Interrupted' ? EXIT_CODES[name] : 1;
}
