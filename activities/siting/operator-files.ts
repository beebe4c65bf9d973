import { InputError } from '../../core/errors.js';
import { OSM_TAG_PREFIX, type Settings } from '../../core/settings.js';
import { type Port, portColumns } from '../../core/siting/ports.js';
import { portsFromTrips, type Usage, withTrips } from '../../core/siting/usage.js';
import { type Part, putTable } from '../../core/store/arrow.js';
import { getJsonObject, type ObjectKey, putJsonObject } from '../../core/store/objects.js';
import { once } from '../../core/store/steps.js';
import type { Store } from '../../core/store/store.js';
import { stationFeedOf } from '../../datasets/gbfs.js';
import { hashFile, readInput } from '../../datasets/inputs.js';
import { type PortList, readPorts } from '../../datasets/ports.js';
import { readTrips } from '../../datasets/trips.js';
import { findTeacher, type RenderedTeacher } from './teachers.js';

export interface OperatorFiles {
  ports?: Part;
  earlierPorts?: Part;
  /** Trips that wait for the crawl to find their ports on the map. */
  unjoinedTrips?: ObjectKey<Usage[]>;
  teachers: RenderedTeacher[];
  notes: string[];
}

function notesOn(title: string, { rows, duplicates, withoutPosition }: PortList): string[] {
  return [
    ...(duplicates ? [`${title}: ${duplicates} of ${rows} rows repeat another row.`] : []),
    ...(withoutPosition ? [`${title}: ${withoutPosition} of ${rows} rows have no position.`] : []),
  ];
}

/** A file is counted once, so a refresh pays only for the new month. */
async function countTrips(
  store: Store,
  { trips = [], dateOrder, tripColumns }: Settings,
): Promise<Usage[]> {
  const byContent = new Map<string, Usage[]>();
  for (const location of trips) {
    await readInput(location, async (file) => {
      const hash = await hashFile(file);
      if (byContent.has(hash))
        throw new InputError('it repeats another file of --trips, whose trips would count twice.');
      const { counted } = await once(store, 'trips', [hash, dateOrder, tripColumns], async () => ({
        counted: await putJsonObject(
          store,
          'usage',
          await readTrips(file, { dateOrder, tripColumns }),
        ),
      }));
      byContent.set(hash, await getJsonObject(store, counted));
    });
  }
  return [...byContent.values()].flat();
}

export async function readOperatorFiles(store: Store, settings: Settings): Promise<OperatorFiles> {
  const notes: string[] = [];
  const put = (ports: Port[]): Promise<Part> => putTable(store, 'ports', portColumns(ports));
  const listAt = (location: string, title: string): Promise<Port[]> =>
    readInput(location, async (file) => {
      const feed = await stationFeedOf(file);
      const list = await (feed
        ? readInput(feed, (stations) => readPorts(stations, settings))
        : readPorts(file, settings));
      notes.push(...notesOn(title, list));
      return list.ports;
    });

  if (settings.earlierPorts && !settings.ports && !settings.trips)
    throw new InputError('--earlier-ports needs the present ones too: --ports.');
  const earlierPorts = settings.earlierPorts
    ? await put(await listAt(settings.earlierPorts, 'Earlier ports'))
    : undefined;
  const teachers = await Promise.all(
    [...new Set(settings.portsOf)].map((region) => findTeacher(store, settings, region)),
  );
  const files = { earlierPorts, teachers, notes };

  const isMapped = settings.ports?.startsWith(OSM_TAG_PREFIX);
  const listed = settings.ports && !isMapped ? await listAt(settings.ports, 'Ports') : undefined;
  if (!settings.trips) return { ...files, ports: listed && (await put(listed)) };

  const usages = await countTrips(store, settings);
  if (isMapped) return { ...files, unjoinedTrips: await putJsonObject(store, 'usage', usages) };
  const joined = withTrips(listed ?? portsFromTrips(usages), usages);
  return { ...files, ports: await put(joined.ports), notes: [...notes, ...joined.notes] };
}
