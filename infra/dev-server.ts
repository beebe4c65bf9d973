/**
 * A store's own Temporal dev server.
 *
 * It belongs to no command. A small keeper process starts it, tells its address to every command
 * that connects, and stops it when the last of them has gone.
 */
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdir, realpath } from 'node:fs/promises';
import { connect } from 'node:net';
import path from 'node:path';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { InputError, messageOf, SetupError } from '../core/errors.js';
import { sha256 } from '../core/store/objects.js';
import { isS3 } from '../core/store/store.js';
import { cachePath } from './cache.js';
import { install, PACKAGES } from './conda.js';
import { socketFor } from './lock.js';
import { built } from './paths.js';

export interface DevServerAddress {
  address: string;
  ui: string;
}

/** The one line that the keeper sends. */
export type Greeting = DevServerAddress | 'failed';

export interface DevServer extends DevServerAddress, Disposable {
  /** Settles if the server stops while this process still needs it. */
  lost: Promise<unknown>;
}

const START_TIMEOUT_MS = 60_000;
/** Another process may take a port between its choice and the server's start. */
const START_ATTEMPTS = 3;

export function stateDirectoryOf(store: string): string {
  if (!isS3(store)) return path.resolve(store, '.temporal');
  const endpoint = process.env.AWS_ENDPOINT_URL_S3 ?? process.env.AWS_ENDPOINT_URL ?? '';
  return cachePath('temporal', sha256(`${endpoint} ${store}`).slice(0, 16));
}

async function attach(state: string): Promise<DevServer | 'failed' | undefined> {
  const socket = connect(socketFor(state));
  const closed = new Promise<undefined>((resolve) =>
    socket.on('close', () => {
      resolve(undefined);
    }),
  );
  const lines = createInterface({ input: socket });
  const greeted = once(lines, 'line').then(
    ([line]) => JSON.parse(line as string) as Greeting,
    () => undefined,
  );
  const greeting = await Promise.race([greeted, closed]);
  if (greeting === 'failed') {
    await closed;
    return greeting;
  }
  return greeting && { ...greeting, lost: closed, [Symbol.dispose]: () => socket.destroy() };
}

/** Attaches to the store's server, starting it if need be. It runs until all have let go. */
export async function holdDevServer(store: string): Promise<DevServer> {
  const directory = stateDirectoryOf(store);
  await mkdir(directory, { recursive: true }).catch((error: unknown) => {
    throw new InputError(`Cannot write to ${directory}: ${messageOf(error)}`);
  });
  const state = await realpath(directory);
  const temporal = path.join(await install(PACKAGES.temporal), 'bin', 'temporal');

  let keeper: ReturnType<typeof spawn> | undefined;
  let failures = 0;
  for (const deadline = Date.now() + START_TIMEOUT_MS; Date.now() < deadline; await sleep(20)) {
    const server = await attach(state);
    if (server && server !== 'failed') return server;
    if (server && ++failures === START_ATTEMPTS) break;
    // A keeper that finds another at work, or one still stopping, exits at once.
    if (keeper?.exitCode === null && keeper.signalCode === null) continue;
    keeper = spawn(process.execPath, [built('infra/keeper.js'), temporal, state], {
      detached: true,
      stdio: 'ignore',
    });
    keeper.unref();
  }
  throw new SetupError(`The local Temporal server did not start. See ${state}/server.log.`);
}
