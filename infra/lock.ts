import { once } from 'node:events';
import { createServer, type Server } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { codeOf } from '../core/errors.js';
import { sha256 } from '../core/store/objects.js';

/** An abstract Unix socket: the kernel frees the name when its holder dies, even by SIGKILL. */
export function socketFor(name: string): string {
  return `\0esle-${sha256(name).slice(0, 32)}`;
}

/** Listens on the name's socket, unless another process does. */
export async function tryLock(name: string): Promise<Server | undefined> {
  const server = createServer().listen(socketFor(name));
  try {
    await once(server, 'listening');
    return server;
  } catch (error) {
    if (codeOf(error) === 'EADDRINUSE') return undefined;
    throw error;
  }
}

export async function lock(name: string): Promise<Disposable> {
  for (;;) {
    const server = await tryLock(name);
    if (server) return { [Symbol.dispose]: () => server.close() };
    await sleep(100);
  }
}
