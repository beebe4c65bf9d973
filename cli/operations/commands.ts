import { type Command, InvalidArgumentError } from 'commander';
import type { Listen } from '../../worker/monitor.js';
import { command, deviceOption, lazily, positive, reader, withSettings } from '../grammar.js';

const schedule = (): Promise<typeof import('./schedule.js')> => import('./schedule.js');
const history = (): Promise<typeof import('./snapshots.js')> => import('./snapshots.js');
const maintenance = (): Promise<typeof import('./maintenance.js')> => import('./maintenance.js');
const serve = (): Promise<typeof import('./serve.js')> => import('./serve.js');
const init = (): Promise<typeof import('./init.js')> => import('./init.js');

function amount(text: string): number {
  if (!/^\d{1,6}(\.\d+)?$/.test(text))
    throw new InvalidArgumentError('Expected a number, 0 or more.');
  return Number(text);
}

function address(text: string): Listen {
  const [, host, port] =
    (/^(?:\[?(.+?)\]?:)?(\d{1,5})$/.exec(text) as (string | undefined)[] | null) ?? [];
  if (!(Number(port) < 2 ** 16)) throw new InvalidArgumentError('Expected PORT or HOST:PORT.');
  return { host: host ?? '127.0.0.1', port: Number(port) };
}

/** Temporal takes other forms too, which would bring a second time zone or no readable line. */
function cron(text: string): string {
  const line = text.trim().replace(/\s+/g, ' ');
  if (!/^(@[a-z]+|[\w*/,?-]+( [\w*/,?-]+){4,6})$/.test(line)) {
    throw new InvalidArgumentError(
      'Expected five fields in quotes, such as "30 2 * * *", or @daily.',
    );
  }
  return line;
}

function timeZone(text: string): string {
  try {
    // Only the case is taken from ICU, which prefers old names such as Asia/Calcutta.
    const { timeZone: name } = new Intl.DateTimeFormat('en', { timeZone: text }).resolvedOptions();
    return name.toLowerCase() === text.toLowerCase() ? name : text;
  } catch {
    throw new InvalidArgumentError('Expected an IANA name, such as Asia/Tokyo.');
  }
}

/** The flags that `createSchedule` takes. */
export const withTiming = (target: Command): Command =>
  target
    .requiredOption('--cron <LINE>', 'when: minute, hour, day, month and weekday', cron)
    .option('--timezone <ZONE>', "the line's time zone", timeZone, 'UTC')
    .option('--replace', 'change the schedule that is there');

function addScheduleCommands(program: Command): void {
  const group = program.command('schedule').description('refresh a region at set times');
  const create = command(
    group,
    'create [config]',
    'schedule `esle run`, with the settings as they are now',
    'schedule create --cron "30 2 * * *" --timezone Asia/Tokyo',
  );
  withSettings(withTiming(create)).action(lazily(schedule, 'create'));
  command(group, 'list', "list the store's schedules", 'schedule list --json').action(
    lazily(schedule, 'list'),
  );

  const controls = [
    ['describe', 'describe', 'show its times, recent runs and settings'],
    ['pause', 'pause', 'start no more runs; one in progress goes on'],
    ['resume', 'resume', 'start runs again'],
    ['trigger', 'trigger', 'start a run now, unless one is in progress'],
    ['delete', 'remove', 'remove the schedule; snapshots stay'],
  ] as const;
  for (const [name, action, description] of controls) {
    command(group, name, description, `schedule ${name} --name city`)
      .option('--job <KIND>', "which of the region's schedules, as `list` names it", 'run')
      .action(lazily(schedule, action));
  }
}

function addSnapshotCommands(program: Command): void {
  command(
    program,
    'snapshots',
    "list a region's snapshots, newest first",
    'snapshots --name city --json',
  ).action(lazily(history, 'snapshots'));
  command(
    program,
    'diff [from] [to]',
    'show which cells changed and which sites moved (default: from the last snapshot to the current)',
    'diff --json',
  )
    .option('--count <N>', 'how many rows to show; --json gives all', positive, 20)
    .action(lazily(history, 'diff'));
  reader(
    program,
    'verify',
    'check every object of a snapshot against its checksum',
    'verify --name city --set-aside',
  )
    .option('--set-aside', 'move damaged objects to damaged/, so that the next run rebuilds them')
    .action(lazily(history, 'verify'));
  command(
    program,
    'rollback [snapshot]',
    'make another snapshot current (default: the one before)',
    'rollback --name city 20270102T023000Z-4f9c1a',
  ).action(lazily(maintenance, 'rollback'));
  command(
    program,
    'gc',
    'remove old snapshots, of every region unless --name is given, and whatever nothing needs',
    'gc --keep 3 --keep-days 30 --dry-run',
  )
    .option(
      '--keep <N>',
      'keep the newest N snapshots of each region, and the current one',
      positive,
      7,
    )
    .option('--keep-days <DAYS>', 'also keep every snapshot younger than this', amount)
    .option(
      '--grace-days <DAYS>',
      "keep unpublished work, such as a failed run's, this long",
      amount,
      7,
    )
    .option('--dry-run', 'only say what would go')
    .action(lazily(maintenance, 'gc'));
}

const withServing = (target: Command): Command =>
  target
    .addOption(deviceOption('where to train and embed; only auto falls back to the CPU'))
    .option(
      '--listen <[HOST:]PORT>',
      'serve /metrics, /healthz and /readyz here (default: 127.0.0.1:9464)',
      address,
    )
    .option('--grace <SECONDS>', 'how long activities may finish after SIGTERM', amount, 25);

export function addOperationsCommands(program: Command): void {
  withSettings(
    command(
      program,
      'init [config]',
      'write a commented esle.yaml, with the flags filled in',
      'init --osm city.osm.pbf --ports stations.csv',
    ),
  ).action(lazily(init, 'init'));
  command(
    program,
    'schema',
    'print the JSON Schema of esle.yaml',
    'schema > esle.schema.json',
  ).action(lazily(init, 'schema'));
  addSnapshotCommands(program);
  addScheduleCommands(program);
  withServing(
    command(
      program,
      'up',
      "run the store's own Temporal and workers, so that schedules fire",
      'up --store /srv/esle',
    ),
  ).action(lazily(serve, 'up'));
  withServing(
    command(
      program,
      'worker',
      'work for the cluster that TEMPORAL_ADDRESS names',
      'worker --queues gpu --device cuda --listen 0.0.0.0:9464',
    ),
  )
    .option('--queues <LIST>', 'some of crawl,cpu,gpu (default: all)')
    .action(lazily(serve, 'worker'));
}
