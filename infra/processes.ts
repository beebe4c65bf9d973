import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { type AddressInfo, connect, createServer } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { range } from '../core/collections.js';

export const LOOPBACK = '127.0.0.1';

export async function freePorts(count: number): Promise<number[]> {
  const servers = range(count).map(() => createServer().listen(0, LOOPBACK));
  await Promise.all(servers.map((server) => once(server, 'listening')));
  const ports = servers.map((server) => (server.address() as AddressInfo).port);
  await Promise.all(servers.map((server) => once(server.close(), 'close')));
  return ports;
}

/**
 * Starts a server that cannot outlive this process: it is killed when its standard input closes.
 * The returned child exits when the server does.
 */
export function spawnTethered(
  program: string,
  args: string[],
  output: number | 'ignore',
  env = process.env,
): ChildProcess {
  const script = 'exec 3<&0; "$@" 3<&- & server=$!; (read _ <&3; kill -9 $server) & wait $server';
  return spawn('sh', ['-c', script, 'sh', program, ...args], {
    stdio: ['pipe', output, output],
    env,
  });
}

export async function untilListening(port: number, server: ChildProcess): Promise<void> {
  while (server.exitCode === null) {
    const socket = connect(port, LOOPBACK);
    const isOpen = await once(socket, 'connect').then(Boolean, () => false);
    socket.destroy();
    if (isOpen) return;
    await sleep(25);
  }
  throw new Error(`the server exited with status ${server.exitCode}`);
}
