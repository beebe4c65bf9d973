import type { Command } from 'commander';
import { command, lazily, withSettings } from '../grammar.js';

const control = (): Promise<typeof import('../control.js')> => import('../control.js');

const DETACH = ['--detach', 'start the run on a cluster or under `esle up`, and return'] as const;

export function addCrawlingCommands(program: Command): void {
  program.commands.find((each) => each.name() === 'run')?.option(...DETACH);

  withSettings(
    command(
      program,
      'plan [config]',
      'say what a run with these settings would do; writes nothing',
      'plan --overpass http://localhost:12345 --area japan.poly',
    ),
  ).action(lazily(() => import('./plan.js'), 'plan'));
  command(program, 'status', "show where a region's run stands").action(lazily(control, 'status'));
  command(program, 'pause', "start no more of a region's run until it is resumed").action(
    lazily(control, 'pause'),
  );
  command(program, 'resume', 'let a paused run go on').action(lazily(control, 'resume'));
  command(program, 'retry', 'fetch the blocks that failed, or repeat a run that did')
    .option(...DETACH)
    .action(lazily(control, 'retry'));
  command(program, 'cancel', "end a region's run; its finished work is kept").action(
    lazily(control, 'cancel'),
  );
}
