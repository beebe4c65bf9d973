import type { Command } from 'commander';

export function addOperationsCommands(_: Command): void {}
