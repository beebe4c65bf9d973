#!/usr/bin/env node
import { CommanderError } from 'commander';
import { codeOf, messageOf } from '../core/errors.js';
import { EXIT_CODES, exitCodeOf } from './exit.js';
import { program } from './program.js';

// A reader such as `head` may close the pipe early.
process.stdout.on('error', (error) => process.exit(codeOf(error) === 'EPIPE' ? 0 : 1));

try {
  await program.parseAsync();
} catch (error) {
  if (error instanceof CommanderError) process.exitCode = error.exitCode && EXIT_CODES.InputError;
  else {
    process.exitCode = exitCodeOf(error as Error);
    if (process.env.LOG_LEVEL === 'debug') console.error(error);
    // Exits at once: after a lost server, Temporal's client would go on retrying for a minute.
    process.stderr.write(`esle: ${messageOf(error)}\n`, () => process.exit());
  }
}
