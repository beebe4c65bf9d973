/** Calls across a thread or process boundary, with typed arguments and errors that keep their class. */
import { FINAL_ERRORS, isFinalErrorName, messageOf } from './errors.js';

/** The same functions, seen from the other side. */
export type Remote<Tasks> = {
  [Name in keyof Tasks]: Tasks[Name] extends (input: infer Input, context: never) => infer Output
    ? (input: Input) => Promise<Awaited<Output>>
    : never;
};

export interface Call {
  name: string;
  input: unknown;
}

export type Outcome =
  { value: unknown } | { error: { name: string; message: string; stack?: string } };

export function failure(error: unknown): Outcome {
  const { name, stack } = error as Error;
  return { error: { name, message: messageOf(error), stack } };
}

export async function answer(
  tasks: object,
  { name, input }: Call,
  context?: unknown,
): Promise<Outcome> {
  try {
    const task = (tasks as Record<string, (input: unknown, context: unknown) => unknown>)[name];
    return { value: await task(input, context) };
  } catch (error) {
    return failure(error);
  }
}

export function remote<Tasks>(send: (call: Call) => Promise<Outcome>): Remote<Tasks> {
  const invoke = async (call: Call): Promise<unknown> => {
    const outcome = await send(call);
    if ('value' in outcome) return outcome.value;
    const { name, message, stack } = outcome.error;
    throw Object.assign(new (isFinalErrorName(name) ? FINAL_ERRORS[name] : Error)(message), {
      stack,
    });
  };
  return new Proxy({} as Remote<Tasks>, {
    get: (_, name: string) => (input: unknown) => invoke({ name, input }),
  });
}
