import type { Command } from 'commander';
import { lazily, positive, reader } from '../grammar.js';

export function addStudiesCommands(program: Command): void {
  reader(
    program,
    'similar <place>',
    'find the cells most like a place: a cell_id, or LAT,LON',
    'similar 51.128,71.430 --count 5',
  )
    .option('--count <N>', 'how many', positive, 10)
    // A southern latitude starts with a dash.
    .allowUnknownOption()
    .action(lazily(() => import('./similar.js'), 'similar'));
}
