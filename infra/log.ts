import { createRequire } from 'node:module';
import { destination, type Logger, pino } from 'pino';
import type { PinoPretty } from 'pino-pretty';

const STDERR = 2;

function prettyStream(): PinoPretty.PrettyStream {
  const pretty = createRequire(import.meta.url)('pino-pretty') as typeof PinoPretty;
  return pretty({ destination: STDERR, sync: true, hideObject: true, ignore: 'pid,hostname' });
}

/** JSON lines on stderr, or plain ones when a person is watching. */
export const log: Logger = pino(
  { level: process.env.LOG_LEVEL ?? 'info' },
  process.stderr.isTTY ? prettyStream() : destination({ dest: STDERR, sync: true }),
);
