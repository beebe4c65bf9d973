import type { Command } from 'commander';

export function addNextPoiCommands(_: Command): void {}
