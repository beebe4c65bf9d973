import { ApplicationFailure, rootCause } from '@temporalio/workflow';

/** The error that an activity or a child raised, from under Temporal's wrappers. */
export function causeOf(failure: unknown): { type: string; message: string } {
  for (let error = failure; error instanceof Error; error = error.cause) {
    if (error instanceof ApplicationFailure)
      return { type: error.type ?? 'Error', message: error.message };
  }
  return { type: 'Error', message: rootCause(failure) ?? String(failure) };
}
