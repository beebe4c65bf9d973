/** A standing worker's HTTP face: Prometheus metrics and health checks. */
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { codeOf, messageOf, SetupError } from '../core/errors.js';
import { listRegions, readPointer } from '../core/store/manifest.js';
import { openStore } from '../core/store/store.js';
import { log } from '../infra/log.js';
import { LOOPBACK } from '../infra/processes.js';

export interface Listen {
  host: string;
  port: number;
}

export interface Monitored {
  store: string;
  /** Where the SDK serves its own metrics. */
  sdkAddress: string;
  /** Throws if the worker should get no new work. */
  checkReady(): Promise<void>;
}

const USUAL: Listen = { host: LOOPBACK, port: 9464 };

const gauge = (name: string, help: string, samples: string[]): string[] => [
  `# HELP ${name} ${help}`,
  `# TYPE ${name} gauge`,
  ...samples.map((sample) => name + sample),
];

async function regionAges(location: string): Promise<string[]> {
  const store = await openStore(location);
  const ages = (await listRegions(store)).map(async (region) => {
    const pointer = await readPointer(store, region);
    if (!pointer) return [];
    return [
      `{region=${JSON.stringify(region)}} ${(Date.now() - Date.parse(pointer.createdAt)) / 1000}`,
    ];
  });
  return (await Promise.all(ages)).flat();
}

async function metrics({ store, sdkAddress }: Monitored): Promise<string> {
  const ages = await regionAges(store).catch((error: unknown) => {
    log.warn(`Cannot read the regions' ages: ${messageOf(error)}`);
  });
  return [
    ...gauge('esle_store_up', 'Whether the store could be read.', [ages ? ' 1' : ' 0']),
    ...gauge('esle_region_age_seconds', 'The age of the current snapshot.', ages ?? []),
    await (await fetch(`http://${sdkAddress}/metrics`)).text(),
  ].join('\n');
}

/** With no address given, a second worker on the machine takes any free port. */
export async function startMonitor(
  monitored: Monitored,
  listen?: Listen,
): Promise<Disposable & { url: string }> {
  const pages = new Map<string | undefined, () => Promise<string>>([
    ['/metrics', () => metrics(monitored)],
    ['/healthz', () => Promise.resolve('alive\n')],
    ['/readyz', () => monitored.checkReady().then(() => 'ready\n')],
  ]);
  const server = createServer((request, response) => {
    const reply = (status: number, text: string): void =>
      void response
        .writeHead(status, { 'content-type': 'text/plain; version=0.0.4; charset=utf-8' })
        .end(text);
    const page = pages.get(request.url?.split('?')[0]);
    if (!page) return reply(404, `${[...pages.keys()].join('\n')}\n`);
    page().then(
      (text) => reply(200, text),
      (error: unknown) => reply(503, `${messageOf(error)}\n`),
    );
  });

  const { host, port } = listen ?? USUAL;
  await once(server.listen(port, host), 'listening').catch(async (error: unknown) => {
    if (listen || codeOf(error) !== 'EADDRINUSE')
      throw new SetupError(`--listen: ${messageOf(error)}`);
    await once(server.listen(0, host), 'listening');
  });
  return {
    url: `http://${host.includes(':') ? `[${host}]` : host}:${(server.address() as AddressInfo).port}`,
    [Symbol.dispose]: () => server.close().closeAllConnections(),
  };
}
