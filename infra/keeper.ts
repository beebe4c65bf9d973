/** The process that owns a store's Temporal dev server. See dev-server.ts. */
import { once } from 'node:events';
import { openSync } from 'node:fs';
import type { Socket } from 'node:net';
import path from 'node:path';
import type { Greeting } from './dev-server.js';
import { tryLock } from './lock.js';
import { freePorts, LOOPBACK, spawnTethered, untilListening } from './processes.js';

/** The command that started the keeper may have died before it could connect. */
const FIRST_CLIENT_TIMEOUT_MS = 10_000;

const [temporal, state] = process.argv.slice(2);
const door = (await tryLock(state)) ?? process.exit();
const clients = new Set<Socket>();
let isStopping = false;

const logFile = path.join(state, 'server.log');
const started = freePorts(2).then(([port, uiPort]) => {
  const options = {
    'db-filename': path.join(state, 'temporal.db'),
    ip: LOOPBACK,
    port,
    'ui-port': uiPort,
    'log-level': 'error',
    'sqlite-pragma': 'journal_mode=WAL',
  };
  const flags = Object.entries(options).map(([name, value]) => `--${name}=${value}`);
  // A worker with one slot has one poller, which can miss a task that waits in another partition.
  for (const side of ['Read', 'Write']) {
    flags.push(`--dynamic-config-value=matching.numTaskqueue${side}Partitions=1`);
  }
  const server = spawnTethered(temporal, ['server', 'start-dev', ...flags], openSync(logFile, 'w'));
  return { server, port, uiPort };
});

const greeting: Promise<Greeting> = started.then(async ({ server, port, uiPort }) => {
  try {
    for (const each of [uiPort, port]) await untilListening(each, server);
    return { address: `${LOOPBACK}:${port}`, ui: `http://${LOOPBACK}:${uiPort}` };
  } catch {
    return 'failed';
  }
});

function stopIfUnused(): void {
  if (clients.size > 0) return;
  isStopping = true;
  void started.then(({ server }) => server.stdin?.end());
}

door.on('connection', (client: Socket) => {
  client.on('error', () => client.destroy());
  if (isStopping) {
    client.destroy();
    return;
  }
  clients.add(client);
  client.resume().on('close', () => {
    clients.delete(client);
    stopIfUnused();
  });
  void greeting.then((message) => client.write(`${JSON.stringify(message)}\n`));
});
setTimeout(stopIfUnused, FIRST_CLIENT_TIMEOUT_MS);

// The lock is held until the server has gone, so that two never share its database.
await once((await started).server, 'exit');
await greeting;
setImmediate(() => process.exit());
