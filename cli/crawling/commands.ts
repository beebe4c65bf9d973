import type { Command } from 'commander';
import { command, lazily } from '../grammar.js';

const control = (): Promise<typeof import('../control.js')> => import('../control.js');

export function addCrawlingCommands(program: Command): void {
  command(program, 'status', "show where a region's run stands").action(lazily(control, 'status'));
  command(program, 'cancel', "end a region's run; its finished work is kept").action(
    lazily(control, 'cancel'),
  );
}
