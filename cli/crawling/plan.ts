import { type Forecast, forecast } from '../../activities/crawling/forecast.js';
import { type CommonFlags, settingsFrom } from '../config.js';
import { formatDuration, print } from '../output.js';

const count = (value: number): string => value.toLocaleString('en');

function describeCost({ requests, bytes, seconds }: Partial<Forecast>): string {
  const parts = [
    requests !== undefined && `${count(requests)} requests`,
    bytes !== undefined && `${count(+(bytes / 1e6).toPrecision(2))} MB`,
    seconds !== undefined && `about ${formatDuration(seconds)}`,
  ];
  return parts.filter(Boolean).join(', ');
}

export async function plan(file: string | undefined, flags: CommonFlags): Promise<void> {
  const result = await forecast(settingsFrom(flags, file));
  const { region, area, cells, shards, done, total, unit, tiles, previous } = result;
  const lines = {
    region: `${region} (${area})`,
    cells: count(cells),
    shards: count(shards),
    done: `${count(done)} of ${count(total)} ${unit}`,
    crawl: describeCost(result),
    tiles: tiles && describeCost(tiles),
    previous: previous && `${previous.snapshot}, made in ${formatDuration(previous.seconds)}`,
  };
  print(flags.json, result, () =>
    Object.entries(lines)
      .flatMap(([name, text]) => (text ? [`${name.padEnd(10)}${text}`] : []))
      .join('\n'),
  );
}
