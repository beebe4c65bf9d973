import type { Command } from 'commander';

export function addSitingCommands(_: Command): void {}
