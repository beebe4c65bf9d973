/** The user's files or settings are at fault, so trying again cannot help. */
export class InputError extends Error {
  override name = 'InputError';
}

/** This machine lacks something that esle needs. */
export class SetupError extends Error {
  override name = 'SetupError';
}

/** A stored object is missing, or does not match its checksum. */
export class CorruptionError extends Error {
  override name = 'CorruptionError';
}

/** A finished run is not fit to replace the current snapshot. */
export class GateError extends Error {
  override name = 'GateError';
}

export const FINAL_ERRORS = { InputError, SetupError, CorruptionError, GateError };

export type FinalErrorName = keyof typeof FINAL_ERRORS;

export function isFinalErrorName(name: string): name is FinalErrorName {
  return Object.hasOwn(FINAL_ERRORS, name);
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function codeOf(error: unknown): string | undefined {
  return (error as NodeJS.ErrnoException | undefined)?.code;
}
