import { isPublicOverpass, isPublicTileServer, parseTemplate } from '../endpoints.js';
import { InputError } from '../errors.js';
import type { Settings } from '../settings.js';
import { location, meta, whole } from './fields.js';

const httpUrl = location.refine(
  (url) => /^https?:$/.test(parseTemplate(url)?.protocol ?? ''),
  'expected an http:// or https:// URL',
);

/** People know a server by its host, or by its /api/, as often as by its interpreter. */
const interpreterOf = (url: string): string =>
  url
    .replace(/^(\w+:\/\/[^/?]+)\/?(?=\?|$)/, '$1/api')
    .replace(/\/api\/?(?=\?|$)/, '/api/interpreter');

export const crawlingSettings = {
  overpass: httpUrl
    .transform(interpreterOf)
    .optional()
    .meta(meta('URL', 'crawl this Overpass server, in place of --osm')),
  tiles: httpUrl
    .refine(
      (url) => !isPublicTileServer(url),
      "OpenStreetMap's tile policy forbids bulk downloads. Leave out --tiles, and --profile paper " +
        'draws the same style from the map itself; or run a tile server of your own',
    )
    .refine(
      (url) => /\{x\}/.test(url) && /\{-?y\}/.test(url) && !/(?<!\$)\{(?!z\}|x\}|-?y\})/.test(url),
      'expected a template such as https://tiles.example.org/{z}/{x}/{y}.png, with no other placeholder',
    )
    .optional()
    .meta(meta('URL', "take the paper profile's images from your XYZ tile server")),
  concurrency: whole(1, 16)
    .optional()
    .meta(meta('N', 'requests at a time to a server of your own (default: 1)')),
  dailyRequests: whole(1, 1e9).optional().meta(meta('N', 'the most requests to a server in a day')),
  dailyMegabytes: whole(1, 1e9).optional().meta(meta('N', 'the most MB from a server in a day')),
  requestTimeout: whole(1, 240)
    .optional()
    .meta(meta('SECONDS', 'how long a server may take over one request (default: 180)')),
  requestAttempts: whole(1, 100)
    .optional()
    .meta(meta('N', 'tries for a block before it is listed as failed (default: 8)')),
};

export function checkSource(settings: Settings): void {
  const { osm, overpass, tiles, profile, bbox, area, points, concurrency = 1 } = settings;
  if (tiles && profile !== 'paper') {
    throw new InputError('--tiles needs --profile paper, whose images have three colours.');
  }
  if (!osm && !overpass) {
    throw new InputError('--osm: name the map, an .osm.pbf or GeoJSON file. Or give --overpass.');
  }
  if (!overpass) return;
  if (!bbox && !area && !points) {
    throw new InputError('--overpass needs to know where: give --bbox, --area or --points.');
  }
  if (concurrency > 1 && isPublicOverpass(overpass)) {
    throw new InputError(
      'A public Overpass server allows one request at a time. Leave out --concurrency, or use --osm with an extract.',
    );
  }
}
