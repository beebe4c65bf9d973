import type { Command } from 'commander';
import { command, DETACH, lazily, withSettings } from '../grammar.js';

const control = (): Promise<typeof import('../control.js')> => import('../control.js');

export function addCrawlingCommands(program: Command): void {
  withSettings(
    command(
      program,
      'plan [config]',
      'say what a run with these settings would do; writes nothing',
      'plan --overpass http://localhost:12345 --area japan.poly',
    ),
  ).action(lazily(() => import('./plan.js'), 'plan'));
  command(program, 'status', "show where a region's run stands", 'status --name japan').action(
    lazily(control, 'status'),
  );
  command(
    program,
    'pause',
    "start no more of a region's run until it is resumed",
    'pause --name japan',
  ).action(lazily(control, 'pause'));
  command(program, 'resume', 'let a paused run go on', 'resume --name japan').action(
    lazily(control, 'resume'),
  );
  command(
    program,
    'retry',
    'fetch the blocks that failed, or repeat a run that did',
    'retry --name japan --detach',
  )
    .option(...DETACH)
    .action(lazily(control, 'retry'));
  command(
    program,
    'cancel',
    "end a region's run; its finished work is kept",
    'cancel --name japan',
  ).action(lazily(control, 'cancel'));
}
