/** What esle may ask of a server, judged by its URL alone. */
import type { Settings } from './settings.js';

/** A day's allowance, from midnight UTC. */
export interface Budget {
  requests?: number;
  bytes?: number;
}

export interface Policy {
  /** All who name the same endpoint take turns at one gate. */
  endpoint: string;
  concurrency: number;
  budget: Budget;
  /** The least wait after the server says that it has no slot. */
  restSeconds: number;
}

const PUBLIC_OVERPASS = [
  'overpass-api.de',
  'overpass.kumi.systems',
  'overpass.private.coffee',
  'overpass.openstreetmap.fr',
  'overpass.openstreetmap.ru',
  'overpass.osm.ch',
  'maps.mail.ru',
];

const PUBLIC_TILES = ['openstreetmap.org', 'osm.org'];

/** What overpass-api.de publishes. The other public servers are held to the same. */
const ONE_OFF = { requests: 10_000, bytes: 1e9 };
const RECURRING = { requests: 100, bytes: 1e7 };

/** The URL without its `${ESLE_SECRET_…}` and `{s}` placeholders, which would not parse. */
export const parseTemplate = (url: string): URL | null =>
  URL.parse(url.replace(/\$?\{\w+\}/g, 'x'));

function domainOf(url: string, domains: string[]): string | undefined {
  const host = parseTemplate(url)?.hostname.replace(/\.$/, '');
  return domains.find((domain) => `.${host}`.endsWith(`.${domain}`));
}

export const isPublicOverpass = (url: string): boolean => !!domainOf(url, PUBLIC_OVERPASS);
export const isPublicTileServer = (url: string): boolean => !!domainOf(url, PUBLIC_TILES);

export type Manners = Pick<Settings, 'concurrency' | 'dailyRequests' | 'dailyMegabytes'>;

export function policyOf(url: string, manners: Manners, isRecurring = false): Policy {
  const { concurrency = 1, dailyRequests: requests, dailyMegabytes } = manners;
  const bytes = dailyMegabytes && dailyMegabytes * 1e6;
  const endpoint = domainOf(url, PUBLIC_OVERPASS);
  if (!endpoint) {
    const { host } = parseTemplate(url) ?? { host: url };
    return { endpoint: host, concurrency, budget: { requests, bytes }, restSeconds: 2 };
  }
  const allowed = isRecurring ? RECURRING : ONE_OFF;
  const budget = {
    requests: Math.min(allowed.requests, requests ?? Infinity),
    bytes: Math.min(allowed.bytes, bytes ?? Infinity),
  };
  return { endpoint, concurrency: 1, budget, restSeconds: 30 };
}
