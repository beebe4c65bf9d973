/** Follows a GBFS discovery file to its list of stations. */
import { z } from 'zod';
import { InputError } from '../core/errors.js';
import { isHttp } from './inputs.js';
import { readGbfs } from './places.js';

const discovery = z.object({ feeds: z.array(z.object({ name: z.string(), url: z.string() })) });

/** Undefined unless the file is a discovery file. Before GBFS 3 each language has its own feeds. */
export async function stationFeedOf(file: string): Promise<string | undefined> {
  const data = (await readGbfs(file)) ?? {};
  const feeds = [data, data.en, ...Object.values(data)].flatMap(
    (each) => discovery.safeParse(each).data?.feeds ?? [],
  );
  if (feeds.length === 0) return undefined;
  const url = feeds.find(({ name }) => name === 'station_information')?.url;
  if (!url)
    throw new InputError('this GBFS system has no station_information feed, so it has no ports.');
  // The operator wrote this URL: it may name neither a file of the worker nor one of its secrets.
  if (!isHttp(url))
    throw new InputError(`its station_information feed, ${url}, is not a web address.`);
  return url.replaceAll('${', '%24%7B');
}
