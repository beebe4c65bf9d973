import type { Command } from 'commander';
import { evaluationSchema, trainingSchema } from '../../core/nextpoi/settings.js';
import { command, lazily, positive, withFlags } from '../grammar.js';
import { withTiming } from '../operations/commands.js';

const jobs = (): Promise<typeof import('./jobs.js')> => import('./jobs.js');

function addScheduleCommands(nextPoi: Command): void {
  const group = nextPoi
    .command('schedule')
    .description('train or evaluate at set times; `esle schedule` lists and controls these');
  const kinds = [
    ['train', trainingSchema, 'scheduleTraining'],
    ['evaluate', evaluationSchema, 'scheduleEvaluation'],
  ] as const;
  for (const [name, schema, action] of kinds) {
    const scheduled = command(
      group,
      name,
      `schedule \`esle next-poi ${name}\`, which reads the file anew each time`,
      `next-poi schedule ${name} --checkins s3://data/checkins.parquet --cron "0 3 * * *"`,
    );
    withFlags(withTiming(scheduled), schema).action(lazily(jobs, action));
  }
}

export function addNextPoiCommands(program: Command): void {
  const nextPoi = program.command('next-poi').description('learn where people go next');

  withFlags(
    command(
      nextPoi,
      'train',
      'learn from check-ins and publish a model',
      'next-poi train --checkins nyc.csv.gz',
      'next-poi train --checkins tokyo.parquet --embeddings tokyo',
    ),
    trainingSchema,
  ).action(lazily(jobs, 'train'));

  withFlags(
    command(
      nextPoi,
      'evaluate',
      'compare the ranker, LBPR and the baselines on held-out check-ins',
      'next-poi evaluate --checkins nyc.csv.gz --protocol paper',
      'next-poi evaluate --checkins nyc.csv.gz --methods ranker,transitions --target-time --json',
    ),
    evaluationSchema,
  ).action(lazily(jobs, 'evaluate'));

  command(
    nextPoi,
    'recommend',
    "print a user's likeliest next categories and POIs, or write every user's",
    'next-poi recommend --user 470 --at 2024-05-17T18:30',
    'next-poi recommend --all lists.arrow --new-only',
  )
    .option('--user <ID>', 'the user')
    .option('--from <POI>', 'where they are (default: at their latest check-in)')
    .option('--at <TIME>', 'when the next visit takes place; local time unless it has a zone')
    .option('--new-only', 'only POIs that the user has never visited')
    .option('--count <N>', 'how many', positive, 10)
    .option('--all <FILE>', "write every user's POIs to an Arrow file")
    .action(lazily(() => import('./recommend.js'), 'recommend'));

  withFlags(
    command(
      nextPoi,
      'describe',
      'summarise check-ins: their counts, distances and category transitions',
      'next-poi describe --checkins nyc.csv.gz --picture transitions.svg',
    ),
    trainingSchema.pick({ checkins: true, dateOrder: true }),
  )
    .option('--picture <FILE>', 'draw the category transitions as SVG')
    .action(lazily(() => import('./describe.js'), 'describe'));

  addScheduleCommands(nextPoi);
}
